using System.Runtime.CompilerServices;

namespace Cil2Spv.Queries;

/// <summary>
/// A sum of decimals rounds once it needs more than 96 bits, and then depends on its order. Devices add in their own
/// order only while they can show that none rounds; otherwise the host adds the elements one after the other.
/// </summary>
internal static class DecimalSums
{
    // Makes up for a float sum's rounding, so that it stays a bound.
    private const float Margin = 1 + 1f / (1 << 22);

    /// <summary>A power of two above the value's magnitude.</summary>
    public static float BoundOf(decimal value)
    {
        Span<int> words = stackalloc int[4];
        decimal.GetBits(value, words);
        int bits = words[2] != 0
            ? 96 - int.LeadingZeroCount(words[2])
            : 64 - (int)long.LeadingZeroCount((long)words[1] << 32 | (uint)words[0]);
        return bits == 0 ? 0 : PowerOfTwo(bits - (value.Scale * 53 >> 4));
    }

    public static float AddBounds(float first, float second) => (first + second) * Margin;

    /// <summary>Whether all numbers below the bound fit a decimal of this scale.</summary>
    public static bool AreExact(float bound, int scale) => bound < PowerOfTwo(95 - (scale * 107 >> 5));

    /// <summary>Whether no sum of any of the values rounds.</summary>
    public static bool AreExact(GpuBuffer<decimal> values) =>
        Reduction<decimal, Total<decimal>>.Run(values.AsGpu()).IsKnown;

    [DecimalsOnly]
    public static T SumInOrder<T>(GpuQuery<T> query) =>
        Unsafe.BitCast<decimal, T>(Unsafe.As<decimal[]>(query.ToArray()).Sum());

    [DecimalsOnly]
    public static T[] SumInOrder<T>(GpuQuery<Keyed<T>> query, int keyCount)
    {
        decimal[] sums = new decimal[keyCount];
        foreach ((int key, T value) in query.ToArray())
        {
            sums[key] += Unsafe.BitCast<T, decimal>(value);
        }

        return Unsafe.As<T[]>(sums);
    }

    private static float PowerOfTwo(int exponent) => BitConverter.Int32BitsToSingle(exponent + 127 << 23);
}

/// <summary>Tells the compiler that a generic method is called only for decimals, so others need no kernels.</summary>
[AttributeUsage(AttributeTargets.Method, Inherited = false)]
internal sealed class DecimalsOnlyAttribute : Attribute;
