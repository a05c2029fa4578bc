using System.Numerics;

namespace Cil2Spv.Device;

/// <summary>The hyperbolic functions and their inverses.</summary>
internal static class Hyperbolic<T>
    where T : IBinaryFloatingPointIeee754<T>
{
    // The square of a smaller value vanishes beside 1, and 1 vanishes beside the square of a larger one.
    private static Real<T> Small => Real<T>.PowerOfTwo(-(Real<T>.Precision + 1) / 2);

    private static Real<T> Large => Real<T>.PowerOfTwo((Real<T>.Precision + 1) / 2);

    public static Real<T> Sinh(Real<T> x) => x.Abs < Small ? x : HalfSum(x.Abs, -1).NegatedIf(x.IsNegative);

    public static Real<T> Cosh(Real<T> x) => HalfSum(x.Abs, 1);

    public static Real<T> Tanh(Real<T> x)
    {
        Real<T> magnitude = x.Abs, tanh;
        if (magnitude < 0.75f)
        {
            Real<T> square = x * x;
            tanh = Real<T>.MultiplyAdd(magnitude * square, Polynomials<T>.Tanh(square), magnitude);
        }
        else
        {
            Real<T> divisor = Exponential<T>.Exp(2 * magnitude) + 1;
            tanh = magnitude > 20 ? 1 : Real<T>.MultiplyAdd(divisor.Reciprocal(), -2, 1);
        }
        return tanh.NegatedIf(x.IsNegative);
    }

    public static Real<T> Asinh(Real<T> x) => x.Abs < Small ? x : LogOfSumWithRoot(x.Abs, 1).NegatedIf(x.IsNegative);

    public static Real<T> Acosh(Real<T> x) => x >= 1 ? LogOfSumWithRoot(x, -1) : Real<T>.NaN;

    public static Real<T> Atanh(Real<T> x)
    {
        Real<T> magnitude = x.Abs;
        Wide<T> ratio = Wide<T>.OrderedSum(1, magnitude) / Wide<T>.OrderedSum(1, -magnitude);
        Real<T> special = magnitude.Is(1) ? Real<T>.Infinity : Real<T>.NaN;
        Real<T> atanh = magnitude < 1 ? 0.5f * new Logarithm<T>(ratio).Natural : special;
        return magnitude < Small ? x : atanh.NegatedIf(x.IsNegative);
    }

    // (e^x + sign e^-x) / 2 = 2^(k-1) ((1 + q) cosh(r) + (1 - q) sinh(r)), where q = sign 4^-k. Nothing large cancels.
    private static Real<T> HalfSum(Real<T> x, Real<T> sign)
    {
        var reduced = new Exponential<T>(x);
        Real<T> r = reduced.Rest.Rounded, square = r * r;
        Real<T> q = sign * Real<T>.PowerOfTwo(-2 * Math.Min(reduced.Exponent, Real<T>.Precision));
        Wide<T> even = Wide<T>.OrderedSum(1, q);
        Real<T> sinhTail = Real<T>.MultiplyAdd(r * square, Polynomials<T>.Sinh(square), reduced.Rest.Low);
        Real<T> small = Real<T>.MultiplyAdd(even.High * square, Polynomials<T>.Cosh(square), even.Low);
        small = Real<T>.MultiplyAdd(-q, reduced.Rest.High, Real<T>.MultiplyAdd(1 - q, sinhTail, small));
        return reduced.Scale(even.High + (reduced.Rest.High + small), -1);
    }

    // ln(x + sqrt(x^2 + offset))
    private static Real<T> LogOfSumWithRoot(Real<T> x, Real<T> offset)
    {
        Wide<T> square = Wide<T>.Product(x, x);
        Wide<T> root = Wide<T>.Sum(square.High, offset).PlusLow(square.Low).Normalized.Sqrt();
        Wide<T> sum = Wide<T>.Sum(root.High, x).PlusLow(root.Low);
        return new Logarithm<T>(x < Large ? sum : new(x, 0), x < Large ? 0 : 1).Natural;
    }
}
