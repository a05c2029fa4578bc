using System.Numerics;

namespace Cil2Spv.Accuracy;

/// <summary>
/// A number with a significand of 160 bits and an exponent that never overflows. Results are truncated.
/// </summary>
internal readonly struct BigFloat
{
    private const int Precision = 160;

    public BigFloat(BigInteger significand, int exponent)
    {
        int excess = significand.IsZero ? 0 : (int)BigInteger.Abs(significand).GetBitLength() - Precision;
        (Significand, Exponent) = (significand >> excess, exponent + excess);
    }

    public BigInteger Significand { get; }

    public int Exponent { get; }

    public int Sign => Significand.Sign;

    /// <summary>The floor of the binary logarithm of the absolute value; very low for zero.</summary>
    public int Magnitude => Sign == 0 ? int.MinValue / 2 : Exponent + Precision - 1;

    public static implicit operator BigFloat(double x)
    {
        int exponent = x == 0 ? 0 : Math.ILogB(x) - 52;
        return new((long)Math.ScaleB(x, -exponent), exponent);
    }

    public static BigFloat operator -(BigFloat x) => new(-x.Significand, x.Exponent);

    public static BigFloat operator +(BigFloat a, BigFloat b)
    {
        int distance = a.Magnitude - b.Magnitude;
        return distance < 0 ? b + a
            : distance > Precision || b.Sign == 0 ? a
            : new((a.Significand << distance) + b.Significand, b.Exponent);
    }

    public static BigFloat operator -(BigFloat a, BigFloat b) => a + -b;

    public static BigFloat operator *(BigFloat a, BigFloat b) =>
        new(a.Significand * b.Significand, a.Exponent + b.Exponent);

    public static BigFloat operator /(BigFloat a, BigFloat b) =>
        new((a.Significand << Precision) / b.Significand, a.Exponent - b.Exponent - Precision);

    public BigFloat Scale(int doublings) => new(Significand, Exponent + doublings);

    public double ToDouble() => Math.ScaleB((double)Significand, Exponent);
}
