using System.Numerics;

namespace Cil2Spv.Device;

/// <summary>
/// An angle in radians before its last rounding; and the inverse trigonometric functions, which give one.
/// </summary>
internal readonly struct Arc<T>(bool negative, Wide<T> magnitude)
    where T : IBinaryFloatingPointIeee754<T>
{
    public Real<T> Radians => magnitude.Rounded.NegatedIf(negative);

    public Real<T> HalfTurns => (magnitude.Normalized * Wide<T>.InversePi).Rounded.NegatedIf(negative);

    public static Arc<T> Asin(Real<T> x)
    {
        Wide<T> angle = FoldedAsin(x.Abs);
        return new(x.IsNegative, x.Abs > 0.5f ? Wide<T>.HalfPi.Plus(-angle) : angle);
    }

    public static Arc<T> Acos(Real<T> x)
    {
        Wide<T> angle = FoldedAsin(x.Abs);
        bool folded = x.Abs > 0.5f;
        Wide<T> start = Wide<T>.HalfPi.Scaled(folded ? (x.IsNegative ? 2 : 0) : 1);
        return new(false, start.Plus(angle.NegatedIf(folded == x.IsNegative)));
    }

    public static Arc<T> Atan(Real<T> x)
    {
        // The result is pi / 2 long before this bound, which keeps the divisor in the range of Quotient.
        Real<T> magnitude = x.Abs > 1e30f ? 1e30f : x.Abs;
        bool steep = magnitude > 1;
        Wide<T> angle = OctantAtan(steep ? 1 : magnitude, steep ? magnitude : 1);
        return new(x.IsNegative, steep ? Wide<T>.HalfPi.Plus(-angle) : angle);
    }

    public static Arc<T> Atan2(Real<T> y, Real<T> x)
    {
        bool steep = y.Abs > x.Abs;
        Real<T> smaller = steep ? x.Abs : y.Abs, larger = steep ? y.Abs : x.Abs;
        Real<T> scale = Real<T>.PowerOfTwo(-larger.SafeExponent);
        (smaller, larger) = (smaller * scale, larger * scale);

        // Zeros, infinities and NaN become a pair with the same angle.
        if (!larger.IsPositiveNormal | smaller.IsNaN)
        {
            smaller = x.IsNaN | y.IsNaN ? Real<T>.NaN : smaller.IsFinite ? 0 : 1;
            larger = 1;
        }
        Wide<T> start = Wide<T>.HalfPi.Scaled(steep ? 1 : x.IsNegative ? 2 : 0);
        return new(y.IsNegative, start.Plus(OctantAtan(smaller, larger).NegatedIf(steep != x.IsNegative)));
    }

    // asin(x) up to 1/2, and above that acos(x), which is 2 asin(sqrt((1 - x) / 2)).
    private static Wide<T> FoldedAsin(Real<T> x)
    {
        bool folded = x > 0.5f;
        Real<T> square = folded ? Real<T>.MultiplyAdd(x, -0.5f, 0.5f) : x * x;
        Wide<T> sine = folded ? new Wide<T>(square, 0).Sqrt().Scaled(2) : new(x, 0);
        Real<T> tail = Real<T>.MultiplyAdd(sine.High * square, Polynomials<T>.Asin(square), sine.Low);
        return new(sine.High, x > 1 ? Real<T>.NaN : tail);
    }

    // atan(a / b), for a from 0 to b.
    private static Wide<T> OctantAtan(Real<T> a, Real<T> b)
    {
        Wide<T> tangent = Wide<T>.Quotient(a, b).Normalized;
        Real<T> square = tangent.High * tangent.High;
        // Users expect the diagonal to give pi / 4 to the last bit.
        Real<T> series = square.Is(1) ? Real<T>.Of(-0.21460183f, -0.2146018366025517) : Polynomials<T>.Atan(square);
        Real<T> inner = Real<T>.MultiplyAdd(tangent.High, series, -0.5f * tangent.Low);
        return new(tangent.High, Real<T>.MultiplyAdd(square, inner, tangent.Low));
    }
}
