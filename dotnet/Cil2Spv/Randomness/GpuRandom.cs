using Cil2Spv.Randomness;

namespace Cil2Spv;

/// <summary>
/// Random numbers that are the same on every device and on the CLR. Making a generator costs nothing, so each work item
/// can have its own: <c>new GpuRandom(seed, i)</c>. It is a mutable struct: a copy repeats the same numbers, so pass it
/// by <c>ref</c>. The numbers come from Philox4x32-10, and do not suit cryptography.
/// </summary>
/// <param name="seed">Chooses the whole family of streams.</param>
/// <param name="stream">Chooses one of 2^64 independent sequences.</param>
public struct GpuRandom(ulong seed, long stream)
{
    // How many words were drawn. A block has four, of which those still to come wait here.
    private ulong position;
    private uint next, second, third;

    /// <summary>Returns an integer that is at least 0 and below <see cref="int.MaxValue"/>.</summary>
    public int Next() => (int)NextBelow(int.MaxValue);

    /// <summary>
    /// Returns an integer that is at least 0 and below <paramref name="maxValue"/>, or 0 if that is 0.
    /// </summary>
    /// <exception cref="ArgumentOutOfRangeException"><paramref name="maxValue"/> is negative.</exception>
    public int Next(int maxValue)
    {
        ArgumentOutOfRangeException.ThrowIfNegative(maxValue);
        return (int)NextBelow((uint)maxValue);
    }

    /// <summary>
    /// Returns an integer that is at least <paramref name="minValue"/> and below <paramref name="maxValue"/>, or that
    /// value if the two are equal.
    /// </summary>
    /// <exception cref="ArgumentOutOfRangeException">The bounds are in the wrong order.</exception>
    public int Next(int minValue, int maxValue)
    {
        ArgumentOutOfRangeException.ThrowIfGreaterThan(minValue, maxValue);
        return minValue + (int)NextBelow((uint)(maxValue - minValue));
    }

    /// <summary>Returns 32 random bits.</summary>
    public uint NextUInt32()
    {
        uint word = next;
        (next, second) = (second, third);
        if ((position & 3) == 0)
        {
            (word, next, second, third) = Philox.Block(seed, position >> 2, (ulong)stream);
        }

        position++;
        return word;
    }

    /// <summary>Returns 64 random bits.</summary>
    public ulong NextUInt64() => NextUInt32() | ((ulong)NextUInt32() << 32);

    /// <summary>Returns a multiple of 2^-24 that is at least 0 and below 1.</summary>
    public float NextSingle() => (int)(NextUInt32() >> 8) * (1f / (1 << 24));

    /// <summary>Returns a multiple of 2^-53 that is at least 0 and below 1.</summary>
    public double NextDouble() => (long)(NextUInt64() >> 11) * (1.0 / (1L << 53));

    /// <summary>Returns a number from the normal distribution with mean 0 and standard deviation 1.</summary>
    public double NextGaussian() => Gaussian.FromUniform(NextDouble(), NextDouble());

    // Lemire, "Fast Random Integer Generation in an Interval" (2019). The division is rarely reached.
    private uint NextBelow(uint bound)
    {
        ulong product;
        do
        {
            product = (ulong)NextUInt32() * bound;
        }
        while ((uint)product < bound && (uint)product < (0 - bound) % bound);
        return (uint)(product >> 32);
    }
}
