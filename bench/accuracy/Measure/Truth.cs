using System.Numerics;

namespace Cil2Spv.Accuracy;

/// <summary>
/// The true values of the functions, to 75 bits or more: by Taylor series, and for the inverse functions by one Newton
/// step from the CLR's result. It shares nothing with the code that it judges.
/// </summary>
internal static class Truth
{
    private const int PiBits = 1400;

    // Machin's formula, with enough bits to reduce the largest double.
    private static readonly BigInteger FixedPi = (16 * ArcSeries(5, -1)) - (4 * ArcSeries(239, -1));
    private static readonly BigFloat Pi = new(FixedPi, -PiBits);
    private static readonly BigFloat Ln2 = new(2 * ArcSeries(3, 1), -PiBits);
    private static readonly BigFloat[] InverseFactorials = [.. Enumerable.Range(0, 32).Select(
        n => 1 / Enumerable.Range(1, n).Aggregate((BigFloat)1, (product, factor) => product * factor))];
    private static readonly BigFloat Ln10 = Log(10);

    /// <summary>For finite, nonzero arguments at which the function has a finite value.</summary>
    public static BigFloat Of(Function function, double x, double y) => function switch
    {
        Function.Sin or Function.SinCosSin => SinCos(x).Sin,
        Function.Cos or Function.SinCosCos => SinCos(x).Cos,
        Function.Tan => Ratio(SinCos(x)),
        Function.Asin => Atan2(x, OtherLeg(x)),
        Function.Acos => Atan2(OtherLeg(x), x),
        Function.Atan => Atan2(x, 1),
        Function.Atan2 => Atan2(x, y),
        Function.Sinh => (ExpM1(x) - ExpM1(-x)).Scale(-1),
        Function.Cosh => (Exp(x) + Exp(-x)).Scale(-1),
        Function.Tanh => ExpM1(2 * (BigFloat)x) / (Exp(2 * (BigFloat)x) + 1),
        Function.Asinh => Math.Sign(x) * LogP1(Math.Abs(x) + (Square(x) / (1 + Root(Square(x) + 1, 2)))),
        Function.Acosh => Log(x + Root(Square(x) - 1, 2)),
        Function.Atanh => (LogP1(x) - LogP1(-x)).Scale(-1),
        Function.Exp => Exp(x),
        Function.Exp2 => Exp(x * Ln2),
        Function.Exp10 => Exp(x * Ln10),
        Function.ExpM1 => ExpM1(x),
        Function.Exp2M1 => ExpM1(x * Ln2),
        Function.Exp10M1 => ExpM1(x * Ln10),
        Function.Log => Log(x),
        Function.Log2 => Log(x) / Ln2,
        Function.Log10 => Log(x) / Ln10,
        Function.LogInBase => Log(x) / Log(y),
        Function.LogP1 => LogP1(x),
        Function.Log2P1 => LogP1(x) / Ln2,
        Function.Log10P1 => LogP1(x) / Ln10,
        Function.Pow => (x < 0 && double.IsOddInteger(y) ? -1 : 1) * Exp(y * Log(Math.Abs(x))),
        Function.Cbrt => Root(x, 3),
        Function.RootN => Root(x, short.CreateSaturating(y)),
        Function.Hypot => Root(Square(x) + Square(y), 2),
        Function.SinPi => SinCosPi(x).Sin,
        Function.CosPi => SinCosPi(x).Cos,
        Function.TanPi => Ratio(SinCosPi(x)),
        Function.AsinPi => Of(Function.Asin, x, y) / Pi,
        Function.AcosPi => Of(Function.Acos, x, y) / Pi,
        Function.AtanPi => Atan2(x, 1) / Pi,
        Function.Atan2Pi => Atan2(x, y) / Pi,
        _ => throw new ArgumentOutOfRangeException(nameof(function)),
    };

    private static BigFloat Square(BigFloat x) => x * x;

    private static BigFloat OtherLeg(BigFloat x) => Root(1 - Square(x), 2);

    private static BigFloat Ratio((BigFloat Sin, BigFloat Cos) angle) => angle.Sin / angle.Cos;

    private static BigFloat Root(BigFloat x, int n) => x.Sign == 0 ? 0 : x.Sign * Exp(Log(x.Sign * x) / n);

    // atan(1 / n) if the sign is -1, and atanh(1 / n) if it is 1, in fixed point.
    private static BigInteger ArcSeries(int n, int sign)
    {
        BigInteger sum = 0, power = (BigInteger.One << PiBits) / n;
        for (int k = 1; !power.IsZero; k += 2, power = sign * power / (n * n))
        {
            sum += power / k;
        }
        return sum;
    }

    // The sum of x^k / (first + k step)!
    private static BigFloat Series(BigFloat x, int first, int step)
    {
        BigFloat sum = 0;
        for (int n = InverseFactorials.Length - 2 + first; n >= first; n -= step)
        {
            sum = (sum * x) + InverseFactorials[n];
        }
        return sum;
    }

    private static BigFloat Exp(BigFloat x)
    {
        if (x.Magnitude > 12)
        {
            return new(1, x.Sign * 10_000);
        }
        int doublings = (int)Math.Round(x.ToDouble() / Math.Log(2));
        return Series(x - (doublings * Ln2), 0, 1).Scale(doublings);
    }

    private static BigFloat ExpM1(BigFloat x) => x.Magnitude < -2 ? x * Series(x, 1, 1) : Exp(x) - 1;

    private static BigFloat Log(BigFloat x)
    {
        BigFloat estimate = Math.Log(x.Scale(-x.Magnitude).ToDouble()) + (x.Magnitude * Ln2);
        BigFloat error = (x * Exp(-estimate)) - 1;
        return (x - 1).Sign == 0 ? 0 : estimate + error - Square(error).Scale(-1);
    }

    private static BigFloat LogP1(BigFloat x) => x.Magnitude < -40 ? x - Square(x).Scale(-1) : Log(1 + x);

    private static (BigFloat Sin, BigFloat Cos) SinCos(BigFloat x)
    {
        if (x.Magnitude < -1)
        {
            return Turn(0, x);
        }
        BigInteger twice = x.Significand << (x.Exponent + PiBits + 1);
        BigInteger quarterTurns = (twice + (x.Sign * FixedPi / 2)) / FixedPi;
        return Turn((int)(quarterTurns & 3), new(twice - (quarterTurns * FixedPi), -PiBits - 1));
    }

    private static (BigFloat Sin, BigFloat Cos) SinCosPi(double x)
    {
        double quarterTurns = Math.Round(2 * (x % 2));
        return Turn((int)quarterTurns & 3, ((x % 2) - (quarterTurns / 2)) * Pi);
    }

    private static (BigFloat Sin, BigFloat Cos) Turn(int quarterTurns, BigFloat rest)
    {
        (BigFloat sin, BigFloat cos) = (rest * Series(-Square(rest), 1, 2), Series(-Square(rest), 0, 2));
        for (int k = 0; k < quarterTurns; k++)
        {
            (sin, cos) = (cos, -sin);
        }
        return (sin, cos);
    }

    private static BigFloat Atan2(BigFloat y, BigFloat x)
    {
        double estimate = Math.Atan2(y.ToDouble(), x.ToDouble());
        (BigFloat sin, BigFloat cos) = SinCos(estimate);
        return estimate + (((y * cos) - (x * sin)) / ((x * cos) + (y * sin)));
    }
}
