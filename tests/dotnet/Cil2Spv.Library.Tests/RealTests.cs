using System.Numerics;

namespace Cil2Spv.Library.Tests;

/// <summary>The exactly defined members of float, double and Half, and those of decimal and Complex.</summary>
public class RealTests
{
    [Fact]
    public void ConvertingToNarrowIntegers() =>
        Agree(i => Fold(float.ConvertToInteger<byte>((float)X(i)), double.ConvertToInteger<short>(X(i) * Y(i))));

    [Fact]
    public void RootsOfHugeDegree() => Agree(i => Flag(float.IsNaN(float.RootN(-1.5f, (1 << 24) - 70 + i))));

    [Fact] public void SingleArithmetic() => Agree(i => Arithmetic((float)X(i), (float)Y(i), i));
    [Fact] public void DoubleArithmetic() => Agree(i => Arithmetic(X(i), Y(i), i));
    [Fact] public void HalfArithmetic() => Agree(i => Arithmetic((Half)Plain(i, 1), (Half)Y(i), i));
    [Fact] public void SingleRounding() => Agree(i => Rounding((float)X(i) + (i % 12 * 0.125f), i));
    [Fact] public void DoubleRounding() => Agree(i => Rounding(X(i) + (i % 12 * 0.125), i));
    [Fact] public void HalfRounding() => Agree(i => Rounding((Half)Plain(i, 2), i));
    [Fact] public void SingleOrder() => Agree(i => Order((float)X(i), (float)Y(i)));
    [Fact] public void DoubleOrder() => Agree(i => Order(X(i), Y(i)));
    [Fact] public void HalfOrder() => Agree(i => Order((Half)X(i), (Half)Y(i)));
    [Fact] public void SingleConversions() => Agree(i => Conversions((float)X(i) * i));
    [Fact] public void DoubleConversions() => Agree(i => Conversions(X(i) * i));
    [Fact] public void HalfConversions() => Agree(i => Conversions((Half)(X(i) * i)));
    [Fact] public void SignOfNaN() => AgreeOn<ArithmeticException>(i => Math.Sign(X(i)) + MathF.Sign((float)Y(i)));
    [Fact] public void ClampWithCrossedLimits() => AgreeOn<ArgumentException>(i => Bits(Math.Clamp(0.5, X(i), Y(i))));

    [Fact]
    public void Estimates() => Agree(i => Fold(
        Roughly(MathF.ReciprocalEstimate(Plain(i, 1) + 9), MathF.ReciprocalSqrtEstimate(Plain(i, 2) + 9)),
        Roughly((float)Math.ReciprocalEstimate(i % 9), (float)Math.ReciprocalSqrtEstimate(i % 9)),
        Reals(float.MultiplyAddEstimate(i, 3, 0.5f), float.Lerp(i, 7, 0.25f), double.Lerp(i, 7, 0.25)),
        float.ConvertToIntegerNative<int>(Plain(i, 3)) + double.ConvertToIntegerNative<long>(i * 1e9)));

    [Fact]
    public void HalfFunctions() => Agree(i =>
    {
        Half x = (Half)(i + 1);
        return Reals(Half.Log2(Half.Exp2((Half)(i % 16))), Half.Pow(x, (Half)2), Half.Hypot(x, x),
            Half.SinPi(x / (Half)2));
    });

    [Fact]
    public void DecimalMembers() => Agree(i =>
    {
        decimal a = (i - 70) * 1.0625m, b = (i % 12 * 0.7m) - 3;
        return Fold(
            Decimals(a % b, decimal.Ceiling(a), decimal.Abs(a), -a, Math.Max(a, b), decimal.MinMagnitude(a, b)),
            Decimals(decimal.CopySign(a, b), Math.Clamp(a, -3, 5), Math.Round(a, i % 4, (MidpointRounding)(i % 5))),
            Flags(decimal.IsInteger(a), decimal.IsEvenInteger(a), decimal.IsOddInteger(a), decimal.IsCanonical(a),
                a == b),
            Fold(a.Scale, Math.Sign(a), a.GetHashCode(), decimal.ToOACurrency(a), Bits((float)a), (short)a),
            Decimals((decimal)X(i % 70), decimal.CreateSaturating(Y(i)), Left(i), (decimal)(Int128)Right(i)));
    });

    [Fact]
    public void ComplexFunctions() => Agree(i =>
    {
        Complex z = new(Plain(i, 1) / 4, Plain(i, 2) / 4), w = new(Plain(i, 3) / 8, 0.3);
        return Fold(
            Complexes(Complex.Sqrt(z), Complex.Exp(z), Complex.Log(z), Complex.Log10(z), Complex.Pow(z, w),
                Complex.Pow(z, 2.5)),
            Complexes(Complex.Sin(z), Complex.Cos(z), Complex.Tan(z), Complex.Sinh(z), Complex.Cosh(z),
                Complex.Tanh(z)),
            Complexes(Complex.Asin(z), Complex.Acos(z), Complex.Atan(z), Complex.Reciprocal(z), 2 / z),
            Complexes(Complex.FromPolarCoordinates(z.Magnitude, w.Phase), Complex.MaxMagnitude(z, w)),
            Flags(Complex.IsFinite(z), Complex.IsRealNumber(z), z == w, z.Equals(z)));
    });

    private static long Arithmetic<T>(T x, T y, int i)
        where T : IBinaryFloatingPointIeee754<T> => Fold(
            Reals(x / y, x % y, T.Ieee754Remainder(x, y), T.Sqrt(x), T.FusedMultiplyAdd(x, y, -x), T.CopySign(x, y)),
            Reals(T.ScaleB(x, (i % 12) - 3), T.BitIncrement(x + T.E), T.BitDecrement(y + T.E), T.DegreesToRadians(x),
                T.RadiansToDegrees(y)),
            Reals(x | y, T.Abs(x)),
            Fold(T.ILogB(x), T.IsNaN(x) ? 0 : x.GetHashCode(), x.GetExponentShortestBitLength()));

    private static long Rounding<T>(T x, int i)
        where T : IFloatingPointIeee754<T> => Reals(
            T.Floor(x), T.Ceiling(x), T.Truncate(x), T.Round(x), T.Round(x, i % 3),
            T.Round(x, (MidpointRounding)(i % 5)),
            T.Round(x, 1, (MidpointRounding)(i % 5)));

    private static long Order<T>(T x, T y)
        where T : IBinaryFloatingPointIeee754<T> => Fold(
            Reals(T.Min(x, y), T.Max(x, y), T.MinNumber(x, y), T.MaxNumber(x, y), T.MinNative(x, y), T.MaxNative(x, y)),
            Reals(T.MinMagnitude(x, y), T.MaxMagnitude(x, y), T.MinMagnitudeNumber(x, y), T.MaxMagnitudeNumber(x, y)),
            Flags(T.IsFinite(x), T.IsInfinity(x), T.IsNormal(x), T.IsSubnormal(x), T.IsInteger(x), T.IsEvenInteger(x)),
            Flags(T.IsOddInteger(x), T.IsPow2(x), T.IsRealNumber(x), T.IsNegativeInfinity(x), T.IsZero(x), x.Equals(y)),
            x.CompareTo(y));

    private static long Conversions<T>(T x)
        where T : IFloatingPointIeee754<T> => Fold(
            Fold(byte.CreateSaturating(x), short.CreateTruncating(x), uint.CreateSaturating(x),
                T.ConvertToInteger<long>(x)),
            Integers(Int128.CreateSaturating(x), (Int128)UInt128.CreateSaturating(x)),
            Reals((float)Half.CreateSaturating(x), float.CreateChecked(x)),
            Reals(T.CreateSaturating(Int128.CreateSaturating(x))));

    private static long Decimals(params ReadOnlySpan<decimal> values) =>
        Integers(System.Runtime.InteropServices.MemoryMarshal.Cast<decimal, int>(values));

    private static long Complexes(params ReadOnlySpan<Complex> values)
    {
        long hash = 0;
        foreach (Complex z in values)
            hash = Fold(hash, (long)Math.Round(z.Real * 1e6), (long)Math.Round(z.Imaginary * 1e6));
        return hash;
    }
}
