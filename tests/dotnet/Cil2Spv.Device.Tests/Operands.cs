namespace Cil2Spv.Device.Tests;

/// <summary>
/// Seeded operands that crowd where rounding is hard: ends of the range, short and nearly full significands.
/// </summary>
internal sealed class Operands(int seed)
{
    private readonly Random random = new(seed);

    public static float[] SpecialSingles { get; } = WithNegatives<float>(
        0, float.Epsilon, 3 * float.Epsilon, 1.1754942e-38f, 1.1754944e-38f, 1e-20f, 0.5f, 0.99999994f, 1, 1.5f, 2, 3,
        16777215, 16777216, 1e20f, float.MaxValue, float.PositiveInfinity, float.NaN);

    public static double[] SpecialDoubles { get; } = WithNegatives<double>(
        0, double.Epsilon, 3 * double.Epsilon, 2.225073858507201e-308, 2.2250738585072014e-308, 1e-160, 0.5,
        0.9999999999999999, 1, 1.5, 2, 3, 9007199254740991, 9007199254740992, 1e160, double.MaxValue,
        double.PositiveInfinity, double.NaN);

    public float NextSingle() => BitConverter.UInt32BitsToSingle((uint)NextBits(23, 8));

    public double NextDouble() => BitConverter.UInt64BitsToDouble(NextBits(52, 11));

    /// <summary>Picks another error for the simulated driver's estimates, often the largest.</summary>
    public void Perturb(Driver driver) => Hardware.Simulate(driver, Math.Clamp((random.NextDouble() * 4) - 2, -1, 1));

    private static T[] WithNegatives<T>(params T[] values)
        where T : System.Numerics.INumber<T> => [.. values, .. values.Select(value => -value)];

    private ulong NextBits(int fractionBits, int exponentBits)
    {
        int top = (1 << exponentBits) - 1;
        ulong mask = (1ul << fractionBits) - 1, any = (ulong)random.NextInt64() & mask;
        int shift = random.Next(fractionBits + 1);
        ulong fraction = random.Next(5) switch
        {
            0 => any >> shift,
            1 => (any << shift) & mask,
            2 => mask - (any >> shift),
            _ => any,
        };
        int field = random.Next(8) switch
        {
            0 => random.Next(3),
            1 => top - random.Next(3),
            2 or 3 => random.Next(top),
            _ => (top >> 1) + random.Next(-30, 30),
        };
        return fraction | ((ulong)((random.Next(2) << exponentBits) | field) << fractionBits);
    }
}
