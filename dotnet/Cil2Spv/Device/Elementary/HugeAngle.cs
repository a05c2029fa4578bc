using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Cil2Spv.Device;

/// <summary>
/// Payne and Hanek's reduction of a huge angle: its significand is multiplied by just those 192 bits of 2 / pi that
/// decide the quadrant and the rest.
/// </summary>
internal static class HugeAngle
{
    private const ulong HalfPiTimes2To63 = 0xC90F_DAA2_2168_C235;

    // The first word lies before the binary point.
    private static ReadOnlySpan<ulong> TwoOverPi =>
    [
        0x0000000000000000, 0xA2F9836E4E441529, 0xFC2757D1F534DDC0, 0xDB6295993C439041, 0xFE5163ABDEBBC561,
        0xB7246E3A424DD2E0, 0x06492EEA09D1921C, 0xFE1DEB1CB129A73E, 0xE88235F52EBB4484, 0xE99C7026B45F7E41,
        0x3991D639835339F4, 0x9C845F8BBDF9283B, 0x1FF897FFDE05980F, 0xEF2F118B5A0A6D1F, 0x6D367ECF27CB09B7,
        0x4F463F669E5FEA2D, 0x7527BAC7EBE5F17B, 0x3D0739F78A5292EA, 0x6BFB5FB11F8D5D08, 0x56033046FC7B6BAB,
    ];

    /// <summary>For a finite angle of at least 2^17. Only the lowest two bits of the count are kept.</summary>
    public static Wide<T> Reduce<T>(Real<T> angle, out int quarterTurns)
        where T : IBinaryFloatingPointIeee754<T>
    {
        Unpacked x = typeof(T) == typeof(float)
            ? Unpacked.From(angle.Narrow)
            : Unpacked.From(Unsafe.BitCast<T, double>(angle.Value));
        int position = x.Exponent + 62;

        // The angle in quarter turns, modulo 4, with 126 bits after the point.
        ulong carried = Math.BigMul(x.Significand, BitsFrom(position + 128), out _);
        ulong upper = Math.BigMul(x.Significand, BitsFrom(position + 64), out ulong lower);
        lower += carried;
        upper += (x.Significand * BitsFrom(position)) + (lower < carried ? 1u : 0u);
        quarterTurns = (int)((upper + (1ul << 61)) >> 62);

        // No float or double is so near a multiple of pi / 2 that the first word of the fraction is all zeros.
        ulong first = Funnel(upper, lower, 2), sign = (ulong)((long)first >> 63);
        int zeros = BitOperations.LeadingZeroCount(first ^ sign);
        ulong radians = Math.BigMul(Funnel(first ^ sign, (lower << 2) ^ sign, zeros), HalfPiTimes2To63, out _);
        int lowBits = 64 - Real<T>.Precision;
        Real<T> high = Real<T>.FromInteger((long)(radians >> lowBits)) * Real<T>.PowerOfTwo(lowBits);
        Real<T> low = Real<T>.FromInteger((long)(radians & ((1ul << lowBits) - 1)));
        return Wide<T>.OrderedSum(high, low).Scaled(Real<T>.PowerOfTwo(-63 - zeros)).NegatedIf(sign != 0);
    }

    private static ulong BitsFrom(int position)
    {
        ref ulong word = ref Unsafe.Add(ref MemoryMarshal.GetReference(TwoOverPi), position >> 6);
        return Funnel(word, Unsafe.Add(ref word, 1), position & 63);
    }

    private static ulong Funnel(ulong upper, ulong lower, int shift) => (upper << shift) | (lower >> 1 >> (63 - shift));
}
