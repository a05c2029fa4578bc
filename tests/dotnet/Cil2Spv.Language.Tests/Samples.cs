namespace Cil2Spv.Language.Tests;

/// <summary>
/// Operands for the tests, and a way to fold several results into one. Items meet every pair of edges.
/// </summary>
static class Samples
{
    static ReadOnlySpan<long> Integers =>
        [0, 1, -1, 7, -200, 40000, int.MaxValue, int.MinValue, 0xfedc_ba98, -0x123_4567_89ab, long.MaxValue,
            long.MinValue];

    // No sum, product or quotient of these is subnormal as a float.
    static ReadOnlySpan<double> Reals =>
        [0, -0.0, 1, -2.5, 0.1, 300.7, -4e9, 1e-9, 2e19, double.PositiveInfinity, double.NegativeInfinity, double.NaN];

    public static long Left(int i) => Integers[i / 12];
    public static long Right(int i) => Integers[i % 12];
    public static double X(int i) => Reals[i / 12];
    public static double Y(int i) => Reals[i % 12];

    /// <summary>An ordinary number between -8 and 8, different for each <paramref name="salt"/>.</summary>
    public static float Plain(int i, int salt) => ((i * 37 + salt * 101) % 257 - 128.3f) / 16;

    public static long Bits(double x) => double.IsNaN(x) ? 1 : BitConverter.DoubleToInt64Bits(x);

    public static long Fold(params ReadOnlySpan<long> values)
    {
        long hash = 0;
        foreach (long value in values) hash = (hash ^ hash >>> 29) * 1000003 + value;
        return hash;
    }

    public static long FoldReals(params ReadOnlySpan<double> values)
    {
        long hash = 0;
        foreach (double value in values) hash = Fold(hash, Bits(value));
        return hash;
    }

    public static long Flag(bool condition) => condition ? 1 : 0;
}
