using System.Numerics;

namespace Cil2Spv.Device;

/// <summary>
/// A float or double taken apart into integers: <c>Significand * 2^Exponent</c>, with a sign. Taking apart gives a
/// significand of 53 bits. Putting together rounds to nearest even; an inexact significand must then have at least
/// 55 bits, the lowest of them set.
/// </summary>
internal readonly struct Unpacked(bool negative, ulong significand, int exponent)
{
    // Far outside every format's range, so that they sort and round as their values do.
    private const int ZeroExponent = -100_000;
    private const int InfiniteExponent = 100_000;
    private const int NaNExponent = InfiniteExponent + 1;

    public readonly bool Negative = negative;
    public readonly ulong Significand = significand;
    public readonly int Exponent = exponent;

    public static Unpacked NaN => new(true, 1, NaNExponent);

    public bool IsZero => Significand == 0;

    public bool IsFinite => Exponent < InfiniteExponent;

    public bool IsInfinite => Exponent == InfiniteExponent;

    public bool IsNaN => Exponent == NaNExponent;

    public static Unpacked Zero(bool negative) => new(negative, 0, ZeroExponent);

    public static Unpacked Infinity(bool negative) => new(negative, 1, InfiniteExponent);

    public static Unpacked From(float x) => From(BitConverter.SingleToUInt32Bits(x), 23, 8);

    public static Unpacked From(double x) => From(BitConverter.DoubleToUInt64Bits(x), 52, 11);

    public float ToSingle() => BitConverter.UInt32BitsToSingle((uint)ToBits(23, 8));

    public double ToDouble() => BitConverter.UInt64BitsToDouble(ToBits(52, 11));

    private static Unpacked From(ulong bits, int fractionBits, int exponentBits)
    {
        int topField = (1 << exponentBits) - 1;
        int field = (int)(bits >> fractionBits) & topField;
        ulong fraction = bits & ((1ul << fractionBits) - 1);
        ulong whole = field == 0 ? fraction : fraction | (1ul << fractionBits);
        int shift = BitOperations.LeadingZeroCount(whole) - 11;
        int exponent = Math.Max(field, 1) - (topField >> 1) - fractionBits - shift;
        exponent = whole == 0 ? ZeroExponent : exponent;
        int special = fraction == 0 ? InfiniteExponent : NaNExponent;
        return new(bits >> (fractionBits + exponentBits) != 0, whole << shift, field == topField ? special : exponent);
    }

    private ulong ToBits(int fractionBits, int exponentBits)
    {
        int topField = (1 << exponentBits) - 1;
        int zeros = BitOperations.LeadingZeroCount(Significand);
        ulong aligned = Significand << zeros;
        int field = Exponent + 63 - zeros + (topField >> 1);
        int dropped = 63 - fractionBits + Math.Max(1 - field, 0);
        ulong kept = aligned >> 1 >> (dropped - 1), rest = aligned << (64 - dropped);
        ulong roundsUp = (rest | (kept & 1)) > 1ul << 63 ? 1u : 0u;
        // The leading bit, and a carry out of the fraction, add themselves to the exponent's field.
        ulong magnitude = ((ulong)(uint)Math.Max(field - 1, 0) << fractionBits) + kept + roundsUp;
        magnitude = field >= topField ? (ulong)(uint)topField << fractionBits : magnitude;
        magnitude = IsZero | dropped > 64 ? 0 : magnitude;
        magnitude |= IsNaN ? 1ul << (fractionBits - 1) : 0;
        return magnitude | (Negative ? 1ul << (fractionBits + exponentBits) : 0);
    }
}
