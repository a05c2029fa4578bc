namespace Cil2Spv.Algorithms;

/// <summary>
/// A sum of decimals rounds once it needs more than 96 bits, and then depends on its order. Devices add in their own
/// order only while these bounds show that none rounds; otherwise the host adds the elements one after the other.
/// </summary>
internal static class DecimalBounds
{
    private const int ValuesPerItem = 256;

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
    public static bool AreExact(GpuBuffer<decimal> values)
    {
        using GpuBuffer<(float Bound, int Scale)> parts =
            values.Device.AllocateUninitialized<(float, int)>(Buffers.CountParts(values.Count, ValuesPerItem));
        values.Device.BoundPart(parts.Count, values, parts);
        (double bound, int scale) = (0, 0);
        foreach ((float Bound, int Scale) part in parts.ToArray())
        {
            (bound, scale) = (bound + part.Bound, Math.Max(scale, part.Scale));
        }

        return AreExact((float)bound * Margin, scale);
    }

    [GpuKernel]
    internal static void BoundPart(long part, GpuBuffer<decimal> values, GpuBuffer<(float, int)> parts)
    {
        (float bound, int scale) = (0, 0);
        for (long index = part; index < values.LongLength; index += parts.LongLength)
        {
            (bound, scale) = (AddBounds(bound, BoundOf(values[index])), Math.Max(scale, values[index].Scale));
        }

        parts[part] = (bound, scale);
    }

    private static float PowerOfTwo(int exponent) => BitConverter.Int32BitsToSingle(exponent + 127 << 23);
}
