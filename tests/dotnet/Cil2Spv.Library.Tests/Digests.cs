using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Cil2Spv.Library.Tests;

/// <summary>Folds results of many types into one number.</summary>
internal static class Digests
{
    public static long Flags(params ReadOnlySpan<bool> flags)
    {
        long mask = 0;
        foreach (bool flag in flags) mask = (mask << 1) + Flag(flag);
        return mask;
    }

    public static long Integers<T>(params ReadOnlySpan<T> values)
        where T : IBinaryInteger<T>
    {
        long hash = values.Length;
        foreach (T value in values) hash = Fold(hash, long.CreateTruncating(value), long.CreateTruncating(value >> 64));
        return hash;
    }

    public static long Reals<T>(params ReadOnlySpan<T> values)
        where T : IFloatingPointIeee754<T>
    {
        long hash = 0;
        foreach (T value in values) hash = Fold(hash, Bits(double.CreateChecked(value)));
        return hash;
    }

    /// <summary>For vectors, matrices and other structs of floats.</summary>
    public static long Floats<T>(params ReadOnlySpan<T> values)
        where T : unmanaged => Reals(MemoryMarshal.Cast<T, float>(values));

    /// <summary>For results that may differ from the CLR's in their last bits.</summary>
    public static long Roughly<T>(params ReadOnlySpan<T> values)
        where T : unmanaged
    {
        long hash = 0;
        foreach (T value in values)
        {
            T copy = value;
            for (int k = 0; k < Unsafe.SizeOf<T>() / sizeof(float); k++)
            {
                hash = Fold(hash, Bits(MathF.Floor((Unsafe.Add(ref Unsafe.As<T, float>(ref copy), k) * 3.1f) + 0.37f)));
            }
        }
        return hash;
    }
}
