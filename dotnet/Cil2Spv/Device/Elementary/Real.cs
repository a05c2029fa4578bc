using System.Numerics;
using System.Runtime.CompilerServices;

namespace Cil2Spv.Device;

/// <summary>
/// A float or a double, so that each elementary function is written once for both. The tests of <c>T</c> fold at
/// compile time, and float code never touches a double. Literals are floats, which widen exactly.
/// </summary>
internal readonly struct Real<T>(T value)
    where T : IBinaryFloatingPointIeee754<T>
{
    public readonly T Value = value;

    /// <summary>The bits of the significand.</summary>
    public static int Precision => typeof(T) == typeof(float) ? 24 : 53;

    /// <summary>The exponent of the largest finite value, and the bias of the exponent's field.</summary>
    public static int MaxExponent => typeof(T) == typeof(float) ? 127 : 1023;

    /// <summary>Where the exponent's field starts in <see cref="Top"/>.</summary>
    public static int ExponentShift => typeof(T) == typeof(float) ? 23 : 20;

    public static Real<T> Infinity => float.PositiveInfinity;

    public static Real<T> NaN => float.NaN;

    /// <summary>The upper 32 bits.</summary>
    public int Top => typeof(T) == typeof(float)
        ? BitConverter.SingleToInt32Bits(AsSingle)
        : (int)(BitConverter.DoubleToInt64Bits(AsDouble) >> 32);

    public bool IsNegative => Top < 0;

    public bool IsFinite => Abs < Infinity;

    public bool IsNaN => T.IsNaN(Value);

    public bool IsPositiveNormal => (uint)(Top - (1 << ExponentShift)) < (uint)(2 * MaxExponent) << ExponentShift;

    public Real<T> Abs => new(T.Abs(Value));

    /// <summary>The nearest integer, ties to even.</summary>
    public Real<T> Round => new(T.Round(Value));

    /// <summary>An exponent near this value's, for which 2 to that power and its reciprocal are both normal.</summary>
    public int SafeExponent =>
        Math.Max(1 - MaxExponent, Math.Min(((Top & int.MaxValue) >> ExponentShift) - MaxExponent, MaxExponent - 1));

    /// <summary>The nearest float.</summary>
    public float Narrow => typeof(T) == typeof(float) ? AsSingle : (float)AsDouble;

    private static bool HasFusedMultiplyAdd =>
        typeof(T) == typeof(float) ? Hardware.Has(Trait.FusedFma32) : Hardware.Has(Trait.FusedFma64);

    private float AsSingle => Unsafe.BitCast<T, float>(Value);

    private double AsDouble => Unsafe.BitCast<T, double>(Value);

    // Rounded to half the precision, so that the product of two such parts is exact.
    private Real<T> UpperHalf => typeof(T) == typeof(float)
        ? BitConverter.Int32BitsToSingle((BitConverter.SingleToInt32Bits(AsSingle) + (1 << 11)) & (-1 << 12))
        : FromDouble(BitConverter.Int64BitsToDouble(
            (BitConverter.DoubleToInt64Bits(AsDouble) + (1 << 26)) & (-1L << 27)));

    public static implicit operator Real<T>(float x) =>
        new(typeof(T) == typeof(float) ? Unsafe.BitCast<float, T>(x) : Unsafe.BitCast<double, T>(x));

    public static Real<T> operator -(Real<T> x) => new(-x.Value);

    public static Real<T> operator +(Real<T> a, Real<T> b) => new(a.Value + b.Value);

    public static Real<T> operator -(Real<T> a, Real<T> b) => new(a.Value - b.Value);

    public static Real<T> operator *(Real<T> a, Real<T> b) => new(a.Value * b.Value);

    public static bool operator <(Real<T> a, Real<T> b) => a.Value < b.Value;

    public static bool operator >(Real<T> a, Real<T> b) => a.Value > b.Value;

    public static bool operator <=(Real<T> a, Real<T> b) => a.Value <= b.Value;

    public static bool operator >=(Real<T> a, Real<T> b) => a.Value >= b.Value;

    /// <summary>A constant, as written for each format.</summary>
    public static Real<T> Of(float narrow, double wide) => typeof(T) == typeof(float) ? narrow : FromDouble(wide);

    /// <summary>Only for double.</summary>
    public static Real<T> FromDouble(double x) => new(Unsafe.BitCast<double, T>(x));

    public static Real<T> FromInteger(int n) => typeof(T) == typeof(float) ? n : FromDouble(n);

    public static Real<T> FromInteger(long n) => typeof(T) == typeof(float) ? n : FromDouble(n);

    /// <summary>The result must be normal.</summary>
    public static Real<T> PowerOfTwo(int exponent) => ((Real<T>)1).WithExponentPlus(exponent);

    /// <summary>With one rounding or two, whichever is faster.</summary>
    public static Real<T> MultiplyAdd(Real<T> a, Real<T> b, Real<T> c) => typeof(T) == typeof(float)
        ? Hardware.MultiplyAdd(a.AsSingle, b.AsSingle, c.AsSingle)
        : FromDouble(Hardware.MultiplyAdd(a.AsDouble, b.AsDouble, c.AsDouble));

    /// <summary><c>c - a * b</c>, from the exact product. Where the terms nearly cancel it is rounded once.</summary>
    public static Real<T> Residual(Real<T> c, Real<T> a, Real<T> b)
    {
        if (HasFusedMultiplyAdd)
        {
            return MultiplyAdd(-a, b, c);
        }
        // Dekker's exact product.
        Real<T> product = a * b, aUpper = a.UpperHalf, bUpper = b.UpperHalf, aLower = a - aUpper, bLower = b - bUpper;
        Real<T> error = (aUpper * bUpper) - product + (aUpper * bLower) + (aLower * bUpper) + (aLower * bLower);
        return c - product - error;
    }

    /// <summary>
    /// The integer nearest to this times a scale. The int is right only below 2^22, or 2^31 for double.
    /// </summary>
    public Real<T> NearestInteger(Real<T> scale, out int integer)
    {
        if (Hardware.IsFastMath)
        {
            // Reordering would cancel the shifter.
            Real<T> rounded = (this * scale).Round;
            integer = typeof(T) == typeof(float) ? (int)rounded.AsSingle : (int)rounded.AsDouble;
            return rounded;
        }
        Real<T> shifter = 1.5f * PowerOfTwo(Precision - 1), shifted = MultiplyAdd(this, scale, shifter);
        integer = typeof(T) == typeof(float)
            ? shifted.Top - shifter.Top
            : (int)BitConverter.DoubleToInt64Bits(shifted.AsDouble);
        return shifted - shifter;
    }

    /// <summary>Times 2^n. This value and the result must be normal.</summary>
    public Real<T> WithExponentPlus(int n) => typeof(T) == typeof(float)
        ? BitConverter.Int32BitsToSingle(Top + (n << ExponentShift))
        : FromDouble(BitConverter.Int64BitsToDouble(
            BitConverter.DoubleToInt64Bits(AsDouble) + ((long)(n << ExponentShift) << 32)));

    /// <summary>Compares as <c>==</c> does.</summary>
    public bool Is(Real<T> other) => Value == other.Value;

    public Real<T> NegatedIf(bool condition) => condition ? -this : this;

    /// <summary>
    /// Within about 1 ULP, for a value from 2^-120 to 2^120. A strict division would be several times slower.
    /// </summary>
    public Real<T> Reciprocal()
    {
        float root = Hardware.InverseSqrt(Narrow);
        Real<T> estimate = root * root, error = MultiplyAdd(-this, estimate, 1);
        return MultiplyAdd(estimate, typeof(T) == typeof(float) ? error : MultiplyAdd(error, error, error), estimate);
    }

    /// <summary>Within about 2 ULP, for a value in the range of normal floats.</summary>
    public Real<T> InverseSqrt()
    {
        Real<T> estimate = Hardware.InverseSqrt(Narrow);
        if (typeof(T) == typeof(float))
        {
            return estimate;
        }
        Real<T> error = MultiplyAdd(-this, estimate * estimate, 1);
        return MultiplyAdd(estimate * error, MultiplyAdd(error, 0.375f, 0.5f), estimate);
    }
}
