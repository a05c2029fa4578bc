using System.Numerics;

namespace Cil2Spv.Device;

/// <summary>
/// An argument x written as <c>k ln(2) + r</c> with an integer k and |r| at most ln(2) / 2, so that e^x is
/// <c>2^k e^r</c>; and the exponential functions, which start from that.
/// </summary>
internal readonly struct Exponential<T>
    where T : IBinaryFloatingPointIeee754<T>
{
    /// <summary>k. It means nothing if e^x is far out of range.</summary>
    public readonly int Exponent;

    /// <summary>r. The high part is exact, and the low part up to 2^-11.</summary>
    public readonly Wide<T> Rest;

    // k again, but right for every x, infinities and NaN included.
    private readonly Real<T> realExponent;

    public Exponential(Real<T> x)
    {
        realExponent = x.NearestInteger(Wide<T>.Log2OfE.High, out Exponent);
        Rest = new(Real<T>.MultiplyAdd(realExponent, -Wide<T>.ShortLn2.High, x), realExponent * -Wide<T>.ShortLn2.Low);
    }

    private Exponential(Wide<T> x)
        : this(x.High) => Rest = Rest.PlusLow(x.Low);

    // e^r, within a quarter of an ULP. The low part is up to 0.07.
    private Wide<T> Significand
    {
        get
        {
            Real<T> r = Rest.Rounded;
            return Wide<T>.OrderedSum(1, Rest.High).PlusLow(
                Real<T>.MultiplyAdd(r * r, Polynomials<T>.Exp(r), Rest.Low));
        }
    }

    // Exact wherever e^x is representable.
    private Real<T> Result => Scale(Significand.Rounded);

    public static Real<T> Exp(Real<T> x) => new Exponential<T>(x).Result;

    public static Real<T> Exp(Wide<T> x) => new Exponential<T>(x).Result;

    /// <summary>e^x - 1, which as on the CLR is +0 for either zero.</summary>
    public static Real<T> ExpM1(Wide<T> x)
    {
        var reduced = new Exponential<T>(x);
        Wide<T> significand = reduced.Significand;
        Real<T> one = Real<T>.PowerOfTwo(-Math.Min(reduced.Exponent, 100));
        return x.High < -40 ? -1 : reduced.Scale(significand.High - one + significand.Low);
    }

    /// <summary>The value times 2^(k + extra), with overflow and underflow as IEEE 754 has them.</summary>
    public Real<T> Scale(Real<T> value, int extra = 0)
    {
        int exponent = Exponent + extra;
        if (realExponent.Abs < Real<T>.MaxExponent - 2)
        {
            return value * Real<T>.PowerOfTwo(exponent);
        }
        Real<T> scaled = value * Real<T>.PowerOfTwo(exponent >> 1) * Real<T>.PowerOfTwo(exponent - (exponent >> 1));
        Real<T> limit = realExponent < 0 ? 0 : realExponent + Real<T>.Infinity;
        return realExponent.Abs < Real<T>.MaxExponent + 64 ? scaled : limit;
    }
}
