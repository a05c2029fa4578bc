using System.Numerics;

namespace Cil2Spv.Device;

/// <summary>
/// An argument x written as <c>2^e (1 + f)</c> with 1 + f from sqrt(1/2) to sqrt(2), and its logarithms, which are
/// <c>e log(2) + log(1 + f)</c>. They need no division.
/// </summary>
internal readonly struct Logarithm<T>
    where T : IBinaryFloatingPointIeee754<T>
{
    private readonly Real<T> argument;
    private readonly Real<T> exponent;
    private readonly Real<T> fraction;

    // ln(1 + f) - f
    private readonly Real<T> tail;

    public Logarithm(Real<T> x)
    {
        argument = x;
        fraction = Split(x, out int e) - 1;
        exponent = Real<T>.FromInteger(e);
        tail = fraction * fraction * Polynomials<T>.Log(fraction);
    }

    /// <summary>Of x times 2^doublings. The high part of x must not be subnormal.</summary>
    public Logarithm(Wide<T> x, int doublings = 0)
    {
        argument = x.High;
        Real<T> high = Split(x.High, out int e) - 1;
        Wide<T> f = Wide<T>.OrderedSum(high, x.Low * Real<T>.PowerOfTwo(-Math.Min(e, Real<T>.MaxExponent - 1)));
        fraction = f.High;
        exponent = Real<T>.FromInteger(e + doublings);
        Real<T> correction = Real<T>.MultiplyAdd(-f.Low, fraction, f.Low);
        tail = Real<T>.MultiplyAdd(fraction * fraction, Polynomials<T>.Log(fraction), correction);
    }

    public Real<T> Natural => OrSpecial(argument, Real<T>.MultiplyAdd(exponent, Wide<T>.ShortLn2.High, fraction)
        + Real<T>.MultiplyAdd(exponent, Wide<T>.ShortLn2.Low, tail));

    public Real<T> Base2 => InBase(Wide<T>.Log2OfE, exponent, fraction * Wide<T>.Log2OfE.Low);

    public Real<T> Base10 => InBase(
        Wide<T>.Log10OfE,
        exponent * Wide<T>.ShortLog10Of2.High,
        Real<T>.MultiplyAdd(exponent, Wide<T>.ShortLog10Of2.Low, fraction * Wide<T>.Log10OfE.Low));

    /// <summary>Of 1 + x, without rounding the sum. As on the CLR it is +0 for either zero.</summary>
    public static Logarithm<T> OfOnePlus(Real<T> x) => new(Wide<T>.Sum(1, x));

    /// <summary>ln(x) with some 10 bits more than the format has, for a positive finite x.</summary>
    public static Wide<T> Precise(Real<T> x)
    {
        // ln(1 + f) = 2 atanh(s) with s = f / (2 + f), whose series converges far faster.
        Real<T> f = Split(x, out int e) - 1, exponent = Real<T>.FromInteger(e);
        Wide<T> divisor = Wide<T>.OrderedSum(2, f), s = Wide<T>.Quotient(f, divisor.High);
        s = s.PlusLow(-s.High * divisor.Low * divisor.High.Reciprocal());
        Wide<T> square = s * s;
        Wide<T> series = Wide<T>.OrderedSum(Wide<T>.Third.High, square.Rounded * Polynomials<T>.Atanh(square.High));
        Wide<T> atanh = s.Plus(square * s * series.PlusLow(Wide<T>.Third.Low));
        return Wide<T>.ShortLn2.Scaled(exponent).Plus(atanh.Scaled(2)).Normalized;
    }

    /// <summary>As <see cref="Math.Log(double, double)"/>, without the errors of two rounded logarithms.</summary>
    public static Real<T> InBase(Real<T> x, Real<T> newBase)
    {
        Wide<T> dividend = Precise(x), divisor = Precise(newBase);
        if (IsOrdinary(x) & IsOrdinary(newBase))
        {
            return (dividend.NegatedIf(newBase < 1) / divisor.NegatedIf(newBase < 1)).Rounded;
        }
        bool extremeBase = newBase.Is(0) | newBase.Is(Real<T>.Infinity);
        bool invalid = !(newBase >= 0) | newBase.Is(1) | (extremeBase & !x.Is(1));
        return invalid ? Real<T>.NaN : OrSpecial(x, 0).NegatedIf(newBase < 1);

        static bool IsOrdinary(Real<T> value) => value > 0 & value.IsFinite & !value.Is(1);
    }

    // Gives 1 + f.
    private static Real<T> Split(Real<T> x, out int exponent)
    {
        Real<T> normal = Normalize(x);
        int steps = (normal.Top - ((Real<T>)0.70710677f).Top) >> Real<T>.ExponentShift;
        exponent = IsBelowNormal(x) ? steps - Real<T>.Precision : steps;
        return normal.WithExponentPlus(-steps);
    }

    private static bool IsBelowNormal(Real<T> x) => x.Top < 1 << Real<T>.ExponentShift;

    private static Real<T> Normalize(Real<T> x) => IsBelowNormal(x) ? x * Real<T>.PowerOfTwo(Real<T>.Precision) : x;

    // The logarithm if x is positive and finite, and otherwise what IEEE 754 gives for x.
    private static Real<T> OrSpecial(Real<T> x, Real<T> logarithm)
    {
        x = Normalize(x);
        Real<T> special = typeof(T) == typeof(float) && Hardware.Has(Trait.FineEstimates32)
            ? Hardware.Log2(x.Narrow)
            : x.Is(0) ? -Real<T>.Infinity : x < 0 ? Real<T>.NaN : x;
        return x.IsPositiveNormal ? logarithm : special;
    }

    // e log(2) + (f + tail) logOfE, given the exact part of the first term and what is too small to need care.
    private Real<T> InBase(Wide<T> logOfE, Real<T> large, Real<T> small)
    {
        Wide<T> product = Wide<T>.Product(fraction, logOfE.High).PlusLow(Real<T>.MultiplyAdd(tail, logOfE.High, small));
        return OrSpecial(argument, Wide<T>.OrderedSum(large, product.High).PlusLow(product.Low).Rounded);
    }
}
