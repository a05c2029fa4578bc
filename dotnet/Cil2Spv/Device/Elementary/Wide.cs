using System.Numerics;

namespace Cil2Spv.Device;

/// <summary>
/// The unevaluated sum of two floats or two doubles, with nearly twice their precision. The low part is a few ULP of
/// the high one unless its producer says otherwise; <see cref="Normalized"/> makes it less than one.
/// </summary>
internal readonly struct Wide<T>(Real<T> high, Real<T> low)
    where T : IBinaryFloatingPointIeee754<T>
{
    public readonly Real<T> High = high;
    public readonly Real<T> Low = low;

    public static Wide<T> Ln2 => Of(0.6931472f, -1.9046542e-09f, 0.6931471805599453, 2.3190468138462996e-17);

    public static Wide<T> Ln10 => Of(2.3025851f, -3.1975436e-08f, 2.302585092994046, -2.1707562233822494e-16);

    public static Wide<T> Log2OfE => Of(1.442695f, 1.925963e-08f, 1.4426950408889634, 2.0355273740931033e-17);

    public static Wide<T> Log10OfE => Of(0.4342945f, -1.010305e-08f, 0.4342944819032518, 1.098319650216765e-17);

    public static Wide<T> HalfPi => Of(1.5707964f, -4.371139e-08f, 1.5707963267948966, 6.123233995736766e-17);

    public static Wide<T> Pi => HalfPi.Scaled(2);

    public static Wide<T> InversePi => Of(0.31830987f, 1.28412765e-08f, 0.3183098861837907, -1.9678676675182486e-17);

    public static Wide<T> Third => Of(0.33333334f, -9.934108e-09f, 0.3333333333333333, 1.850371707708594e-17);

    /// <summary>The high part is so short that its product with any exponent is exact.</summary>
    public static Wide<T> ShortLn2 => Of(0.69314575f, 1.4286068e-06f, 0.6931471805601177, -1.7239444525614835e-13);

    /// <summary>The high part is so short that its product with any exponent is exact.</summary>
    public static Wide<T> ShortLog10Of2 => Of(0.3010254f, 4.605039e-06f, 0.3010299956640665, -8.532344317057107e-14);

    public Real<T> Rounded => High + Low;

    public Wide<T> Normalized => OrderedSum(High, Low);

    public static Wide<T> operator -(Wide<T> x) => new(-x.High, -x.Low);

    public static Wide<T> operator *(Wide<T> a, Real<T> b)
    {
        Wide<T> product = Product(a.High, b);
        return new(product.High, Real<T>.MultiplyAdd(a.Low, b, product.Low));
    }

    public static Wide<T> operator *(Wide<T> a, Wide<T> b)
    {
        Wide<T> product = a * b.High;
        return new(product.High, Real<T>.MultiplyAdd(a.High, b.Low, product.Low));
    }

    /// <summary>The divisor must be in the range of <see cref="Real{T}.Reciprocal"/>.</summary>
    public static Wide<T> operator /(Wide<T> a, Wide<T> b)
    {
        Real<T> reciprocal = b.High.Reciprocal(), quotient = a.High * reciprocal;
        Real<T> left = Real<T>.Residual(a.High, quotient, b.High) + Real<T>.MultiplyAdd(-quotient, b.Low, a.Low);
        return new(quotient, left * reciprocal);
    }

    /// <summary>
    /// The exact sum, if <paramref name="larger"/> is a multiple of the ULP of <paramref name="smaller"/>.
    /// </summary>
    public static Wide<T> OrderedSum(Real<T> larger, Real<T> smaller)
    {
        Real<T> sum = larger + smaller;
        return new(sum, larger - sum + smaller);
    }

    /// <summary>The exact sum.</summary>
    public static Wide<T> Sum(Real<T> a, Real<T> b)
    {
        Real<T> sum = a + b, partOfB = sum - a;
        return new(sum, a - (sum - partOfB) + (b - partOfB));
    }

    /// <summary>The exact product.</summary>
    public static Wide<T> Product(Real<T> a, Real<T> b)
    {
        Real<T> product = a * b;
        return new(product, -Real<T>.Residual(product, a, b));
    }

    /// <summary>The divisor must be in the range of <see cref="Real{T}.Reciprocal"/>.</summary>
    public static Wide<T> Quotient(Real<T> a, Real<T> b)
    {
        Real<T> reciprocal = b.Reciprocal(), quotient = a * reciprocal;
        return new(quotient, Real<T>.Residual(a, quotient, b) * reciprocal);
    }

    /// <summary>The high parts must be ordered as for <see cref="OrderedSum"/>.</summary>
    public Wide<T> Plus(Wide<T> smaller) => OrderedSum(High, smaller.High).PlusLow(Low + smaller.Low);

    public Wide<T> PlusLow(Real<T> low) => new(High, Low + low);

    public Wide<T> Scaled(Real<T> powerOfTwo) => new(High * powerOfTwo, Low * powerOfTwo);

    public Wide<T> NegatedIf(bool condition) => new(High.NegatedIf(condition), Low.NegatedIf(condition));

    /// <summary>For zero, or a value from 2^-60 to 2^120.</summary>
    public Wide<T> Sqrt()
    {
        Real<T> inverse = (High + Real<T>.PowerOfTwo(-120)).InverseSqrt(), root = High * inverse;
        return OrderedSum(root, (Real<T>.Residual(High, root, root) + Low) * (0.5f * inverse));
    }

    private static Wide<T> Of(float singleHigh, float singleLow, double doubleHigh, double doubleLow) =>
        new(Real<T>.Of(singleHigh, doubleHigh), Real<T>.Of(singleLow, doubleLow));
}
