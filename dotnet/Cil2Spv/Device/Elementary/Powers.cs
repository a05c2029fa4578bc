using System.Numerics;

namespace Cil2Spv.Device;

/// <summary>Powers and roots. All are exact wherever the true result is representable.</summary>
internal static class Powers<T>
    where T : IBinaryFloatingPointIeee754<T>
{
    public static Real<T> Pow(Real<T> x, Real<T> y)
    {
        // Users write this exponent as a constant, and then nothing else remains.
        if (y.Is(2))
        {
            return x * x;
        }
        Real<T> magnitude = x.Abs;
        Real<T> power = typeof(T) == typeof(float) && Hardware.IsFastMath
            ? Hardware.Exp2(y.Narrow * Hardware.Log2(magnitude.Narrow))
            : Exponential<T>.Exp(Logarithm<T>.Precise(magnitude) * y);
        if (x.IsPositiveNormal & y.Abs < 1e30f)
        {
            return power;
        }

        // The special cases of IEEE 754.
        bool whole = y.Round.Is(y), odd = whole & !(0.5f * y).Round.Is(0.5f * y);
        Real<T> limit = (magnitude < 1) == (y < 0) ? Real<T>.Infinity : 0;
        power = magnitude > 0 & x.IsFinite & y.IsFinite ? power : limit;
        power = (magnitude.Is(1) ? 1 : power).NegatedIf(odd & x.IsNegative);
        bool invalid = x.IsNaN | y.IsNaN | (x < 0 & x.IsFinite & !whole);
        return y.Is(0) | x.Is(1) ? 1 : invalid ? Real<T>.NaN : power;
    }

    public static Real<T> Cbrt(Real<T> x)
    {
        // |x| = m 2^(3 third), with m from 1 to 8.
        bool subnormal = !x.Abs.IsPositiveNormal;
        Real<T> magnitude = subnormal ? x.Abs * Real<T>.PowerOfTwo(60) : x.Abs;
        int exponent = (magnitude.Top >> Real<T>.ExponentShift) - Real<T>.MaxExponent;
        const int Offset = 400, ThirdTimes2To16 = 21846; // the offset makes the product positive
        int third = (((exponent + (3 * Offset)) * ThirdTimes2To16) >> 16) - Offset;
        Real<T> m = magnitude.WithExponentPlus(-3 * third);

        // An estimate of m^(-1/3), which a double first refines. Then one of Newton's steps, on the exact residual.
        Real<T> inverse = Hardware.Exp2(Hardware.Log2(m.Narrow) * (-1f / 3));
        if (typeof(T) == typeof(double))
        {
            Real<T> error = Real<T>.MultiplyAdd(-m * inverse, inverse * inverse, 1);
            inverse = Real<T>.MultiplyAdd(error * Wide<T>.Third.High, inverse, inverse);
        }
        Real<T> slope = inverse * inverse, root = m * slope;
        Wide<T> square = Wide<T>.Product(root, root);
        Real<T> left = Real<T>.MultiplyAdd(-square.Low, root, Real<T>.Residual(m, square.High, root));
        root = Real<T>.MultiplyAdd(left, slope * Wide<T>.Third.High, root);
        root = root.WithExponentPlus(subnormal ? third - 20 : third);
        return x.IsFinite & !x.Is(0) ? root.NegatedIf(x.IsNegative) : x;
    }

    public static Real<T> RootN(Real<T> x, int n)
    {
        bool odd = (n & 1) != 0;
        if (n == 0 | x.IsNaN | (x < 0 & !odd))
        {
            return Real<T>.NaN;
        }
        if (n == 2)
        {
            return new(T.Sqrt(x.Abs.Value));
        }
        Wide<T> reciprocal = Wide<T>.Quotient(1, Real<T>.FromInteger(n).Abs).NegatedIf(n < 0);
        Real<T> root = Exponential<T>.Exp(Logarithm<T>.Precise(x.Abs) * reciprocal);
        Real<T> limit = x.Is(0) == (n < 0) ? Real<T>.Infinity : 0;
        return (x.IsFinite & !x.Is(0) ? root : limit).NegatedIf(odd & x.IsNegative);
    }

    public static Real<T> Hypot(Real<T> x, Real<T> y)
    {
        (Real<T> larger, Real<T> smaller) = x.Abs > y.Abs ? (x.Abs, y.Abs) : (y.Abs, x.Abs);
        int exponent = larger.SafeExponent;
        Real<T> a = larger * Real<T>.PowerOfTwo(-exponent), b = smaller * Real<T>.PowerOfTwo(-exponent);
        Real<T> length = Wide<T>.Product(a, a).Plus(Wide<T>.Product(b, b)).Sqrt().High * Real<T>.PowerOfTwo(exponent);
        return larger.Is(Real<T>.Infinity) | smaller.Is(Real<T>.Infinity) ? Real<T>.Infinity : length;
    }
}
