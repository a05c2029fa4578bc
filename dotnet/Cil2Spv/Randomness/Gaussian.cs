namespace Cil2Spv.Randomness;

/// <summary>
/// The Box-Muller transform. The last bits of Math.Log and Math.Sin differ between platforms, so this has series of its
/// own, made of operations that IEEE 754 defines exactly.
/// </summary>
internal static class Gaussian
{
    /// <summary>Takes two independent multiples of 2^-53 that are at least 0 and below 1.</summary>
    public static double FromUniform(double radial, double angular) =>
        Math.Sqrt(-2 * Log(1 - radial)) * Sin((angular - 0.5) * Math.PI);

    // For a normal x. ln(m) = 2 atanh((m - 1) / (m + 1)), with m from sqrt(1/2) to sqrt(2).
    private static double Log(double x)
    {
        const long BitsOfRootOfHalf = 0x3FE6A09E667F3BCD;
        long bits = BitConverter.DoubleToInt64Bits(x), exponent = (bits - BitsOfRootOfHalf) >> 52;
        double mantissa = BitConverter.Int64BitsToDouble(bits - (exponent << 52));
        double ratio = (mantissa - 1) / (mantissa + 1), square = ratio * ratio;
        double series = Quartic(square, 1.0 / 11, 1.0 / 13, 1.0 / 15, 1.0 / 17, 1.0 / 19);
        series = Quartic(square, 1.0 / 3, 1.0 / 5, 1.0 / 7, 1.0 / 9, series);
        return ((int)exponent * 0.6931471805599453) + (2 * ratio * (1 + (square * series)));
    }

    // Taylor's series, for x within a quarter turn of 0.
    private static double Sin(double x)
    {
        double square = -x * x;
        double series = (1.0 / 121645100408832000) + (square * (1.0 / 51090942171709440000.0));
        series = Quartic(square, 1.0 / 39916800, 1.0 / 6227020800, 1.0 / 1307674368000, 1.0 / 355687428096000, series);
        series = Quartic(square, 1.0 / 6, 1.0 / 120, 1.0 / 5040, 1.0 / 362880, series);
        return x * (1 + (square * series));
    }

    private static double Quartic(double x, double start, double first, double second, double third, double fourth) =>
        start + (x * (first + (x * (second + (x * (third + (x * fourth)))))));
}
