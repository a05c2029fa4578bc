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

    public static Real<T> Exp(Real<T> x)
    {
        // Plain Horner is shorter and within about 1 ULP, but in double it can miss e itself.
        var reduced = new Exponential<T>(x);
        Real<T> r = Real<T>.MultiplyAdd(reduced.realExponent, -Wide<T>.ShortLn2.Low, reduced.Rest.High);
        return reduced.Scale(typeof(T) == typeof(float)
            ? Real<T>.MultiplyAdd(Real<T>.MultiplyAdd(Polynomials<T>.Exp(r), r, 1), r, 1)
            : reduced.Significand.Rounded);
    }

    /// <summary>Exact wherever e^x is representable.</summary>
    public static Real<T> Exp(Wide<T> x)
    {
        var reduced = new Exponential<T>(x);
        return reduced.Scale(reduced.Significand.Rounded);
    }

    /// <summary>e^x - 1, which as on the CLR is +0 for either zero.</summary>
    public static Real<T> ExpM1(Wide<T> x)
    {
        var reduced = new Exponential<T>(x);
        Wide<T> significand = reduced.Significand;
        // The 1 is scaled by 2^-k too. Beyond these bounds it, or e^x, is too small to show.
        Real<T> one = Real<T>.PowerOfTwo(-Math.Min(reduced.Exponent, 100));
        return x.High < -40 ? -1 : reduced.Scale(significand.High - one + significand.Low);
    }

    /// <summary>The value times 2^(k + extra), with overflow and underflow as IEEE 754 has them.</summary>
    /// <remarks>The value must be NaN if x is.</remarks>
    public Real<T> Scale(Real<T> value, int extra = 0)
    {
        int exponent = Exponent + extra, limit = Real<T>.MaxExponent + 64;
        if (realExponent.Abs < Real<T>.MaxExponent - 2)
        {
            return value * Real<T>.PowerOfTwo(exponent);
        }

        // 2^k itself may be out of range, so it is applied in halves.
        Real<T> scaled = value * Real<T>.PowerOfTwo(exponent >> 1) * Real<T>.PowerOfTwo(exponent - (exponent >> 1));
        scaled = realExponent < -limit ? 0 : scaled;
        return realExponent > limit ? Real<T>.Infinity : scaled;
    }
}
