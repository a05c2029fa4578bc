using System.Numerics;

namespace Cil2Spv.Device;

/// <summary>
/// An angle written as a sign, a count of quarter turns and a rest of at most about pi / 4; and its sine, cosine and
/// tangent.
/// </summary>
internal readonly struct Angle<T>(bool negative, int quarterTurns, Wide<T> rest)
    where T : IBinaryFloatingPointIeee754<T>
{
    public Real<T> Sin => AfterTurns(quarterTurns).NegatedIf(negative != ((quarterTurns & 2) != 0));

    public Real<T> Cos => AfterTurns(quarterTurns + 1).NegatedIf(((quarterTurns + 1) & 2) != 0);

    public Real<T> Tan
    {
        get
        {
            Wide<T> sin = RestSin.Normalized, cos = RestCos.Normalized;
            bool odd = (quarterTurns & 1) != 0, below = sin.High.IsNegative;
            sin = sin.NegatedIf(below);
            return ((odd ? cos : sin) / (odd ? sin : cos)).Rounded.NegatedIf(negative ^ odd ^ below);
        }
    }

    // The low part is up to a tenth of the high one.
    private Wide<T> RestSin
    {
        get
        {
            Real<T> r = rest.High, square = r * r;
            Real<T> inner = Real<T>.MultiplyAdd(r, Polynomials<T>.Sin(square), -0.5f * rest.Low);
            return new(r, Real<T>.MultiplyAdd(square, inner, rest.Low));
        }
    }

    // The low part is up to 0.02.
    private Wide<T> RestCos
    {
        get
        {
            Real<T> r = rest.High, square = r * r, half = 0.5f * r, high = Real<T>.MultiplyAdd(-half, r, 1);
            Real<T> low = Real<T>.MultiplyAdd(-r, rest.Low, Real<T>.Residual(1 - high, half, r));
            return new(high, Real<T>.MultiplyAdd(square * square, Polynomials<T>.Cos(square), low));
        }
    }

    public static Angle<T> FromRadians(Real<T> x)
    {
        // Cody and Waite's reduction, with pi / 2 in three parts. The first subtraction is exact.
        Real<T> turns = x.Abs.NearestInteger(2 * Wide<T>.InversePi.High, out int quarterTurns);
        Wide<T> second = Wide<T>.Product(turns, Wide<T>.HalfPi.Low);
        Real<T> third = Real<T>.MultiplyAdd(turns, Real<T>.Of(-1.7151245e-15f, -1.4973849048591698e-33), second.Low);
        Wide<T> rest =
            Wide<T>.OrderedSum(Real<T>.Residual(x.Abs, turns, Wide<T>.HalfPi.High), -second.High).PlusLow(-third);
        if (x.Abs >= Real<T>.Of(1 << 17, 1 << 30))
        {
            rest = x.IsFinite ? HugeAngle.Reduce(x.Abs, out quarterTurns) : new(Real<T>.NaN, Real<T>.NaN);
        }
        return new(x.IsNegative, quarterTurns, rest);
    }

    /// <summary>The sine and cosine of pi x. Their zeros have the signs that the CLR gives them.</summary>
    public static (Real<T> Sin, Real<T> Cos) SinCosPi(Real<T> x)
    {
        Angle<T> angle = FromHalfTurns(x);
        return (angle.Sin.Is(0) ? ((Real<T>)0).NegatedIf(x.IsNegative) : angle.Sin, angle.Cos.Is(0) ? 0 : angle.Cos);
    }

    /// <summary>The tangent of pi x. Its zeros and poles have the signs that the CLR gives them.</summary>
    public static Real<T> TanPi(Real<T> x)
    {
        Angle<T> angle = FromHalfTurns(x);
        (Real<T> sin, Real<T> cos) = SinCosPi(x);
        Real<T> zero = ((Real<T>)0).NegatedIf(x.IsNegative != cos.IsNegative);
        return sin.Is(0) ? zero : cos.Is(0) ? sin * Real<T>.Infinity : angle.Tan;
    }

    private static Angle<T> FromHalfTurns(Real<T> x)
    {
        Real<T> withinTurn = Real<T>.MultiplyAdd((0.5f * x.Abs).Round, -2, x.Abs);
        Real<T> turns = withinTurn.NearestInteger(2, out int quarterTurns);
        return new(x.IsNegative, quarterTurns, Wide<T>.Pi * Real<T>.MultiplyAdd(turns, -0.5f, withinTurn));
    }

    // The sine of the rest plus so many quarter turns, but for the sign that a half turn gives.
    private Real<T> AfterTurns(int turns)
    {
        Real<T> sin = RestSin.Rounded, cos = RestCos.Rounded;
        return (turns & 1) == 0 ? sin : cos;
    }
}
