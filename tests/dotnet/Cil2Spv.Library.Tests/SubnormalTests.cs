using System.Numerics;
using Cil2Spv.Accuracy;

namespace Cil2Spv.Library.Tests;

/// <summary>Every exact operation gives the CLR's bits on subnormals, on each driver that can keep them.</summary>
public class SubnormalTests
{
    [Fact] public void SingleArithmetic() => Check<float>((x, y, _) => Arithmetic(x, y));
    [Fact] public void DoubleArithmetic() => Check<double>((x, y, _) => Arithmetic(x, y));
    [Fact] public void SingleRoots() => Check<float>((x, y, _) => Roots(x, y));
    [Fact] public void DoubleRoots() => Check<double>((x, y, _) => Roots(x, y));
    [Fact] public void SingleFusedMultiplyAdd() => Check<float>((x, y, z) => Fused(x, y, z));
    [Fact] public void DoubleFusedMultiplyAdd() => Check<double>((x, y, z) => Fused(x, y, z));
    [Fact] public void SingleComparisons() => Check<float>((x, y, _) => Comparisons(x, y));
    [Fact] public void DoubleComparisons() => Check<double>((x, y, _) => Comparisons(x, y));
    [Fact] public void SingleRounding() => Check<float>((x, _, _) => Rounding(x));
    [Fact] public void DoubleRounding() => Check<double>((x, _, _) => Rounding(x));

    [Fact]
    public void Conversions() => Check<float>((x, y, _) =>
        Fold(Reals((double)x, x * 1e30), Reals((float)(x * 0.3), (float)((double)x * y * 0.7), (float)(Half)x)));

    [Fact]
    public void SubnormalHalves() =>
        Agree(i => Reals((float)BitConverter.UInt16BitsToHalf((ushort)(i * 7)), (float)(Half)(i * 4e-8f)));

    [Fact]
    public void EstimatesAreFusedOrNot() => Check<float>((x, y, z) =>
    {
        float estimate = float.MultiplyAddEstimate(x, y, z);
        return Flags(x < y, estimate.Equals((x * y) + z) || estimate.Equals(MathF.FusedMultiplyAdd(x, y, z)),
            !float.IsSubnormal(x) || x < 0 || float.IsNormal(MathF.ReciprocalSqrtEstimate(x)));
    });

    private static long Arithmetic<T>(T x, T y)
        where T : IFloatingPointIeee754<T> => Reals(
        x + y, x - y, x * y, x / y, x % y, -x, T.Abs(x), T.CopySign(x, y), x / T.CreateChecked(3), T.One / x,
        x / T.CreateChecked(4), T.ScaleB(x, -9), T.ScaleB(x, 70), T.BitIncrement(x), T.CreateChecked(T.ILogB(x)));

    private static long Roots<T>(T x, T y)
        where T : IFloatingPointIeee754<T> => Reals(T.Sqrt(x), T.One / T.Sqrt(y), T.One / T.Sqrt(x + T.One));

    private static long Fused<T>(T x, T y, T z)
        where T : IFloatingPointIeee754<T> => Reals(T.FusedMultiplyAdd(x, y, z), T.FusedMultiplyAdd(x, y, -(x * y)));

    private static long Comparisons<T>(T x, T y)
        where T : IFloatingPointIeee754<T> => Fold(
        Flags(x < y, x <= y, x == y, x != y, x == T.Zero, x > T.Zero, x <= T.Epsilon, T.IsSubnormal(x), T.IsInteger(x)),
        Reals(T.Min(x, y), T.Max(x, y), T.MinMagnitude(x, y), T.MaxNumber(x, y), x < y ? x : y, x > y ? x : y),
        x.CompareTo(y), T.IsNaN(x) ? 2 : T.Sign(x));

    private static long Rounding<T>(T x)
        where T : IFloatingPointIeee754<T> =>
        Fold(Reals(T.Floor(x), T.Ceiling(x), T.Truncate(x), T.Round(x)), long.CreateSaturating(x));

    // Subnormals, their neighbours, factors whose products are subnormal, and two whose product is a tie.
    private static T[] Operands<T>()
        where T : IBinaryFloatingPointIeee754<T>
    {
        int precision = T.One.GetSignificandBitLength();
        T leastNormal = T.ScaleB(T.Epsilon, precision - 1), odd = T.CreateChecked(1.2345678);
        T[] positive =
        [
            T.Zero, T.Epsilon, T.Epsilon * T.CreateChecked(3), leastNormal / odd, T.BitDecrement(leastNormal),
            leastNormal, leastNormal * odd, T.Sqrt(leastNormal) / odd, T.One, T.CreateChecked(1.5),
            T.BitIncrement(T.One), odd / leastNormal, T.PositiveInfinity, T.NaN,
        ];
        return [.. positive, .. positive.Select(x => -x)];
    }

    private static void Check<T>([GpuKernel] Func<T, T, T, long> method)
        where T : unmanaged, IBinaryFloatingPointIeee754<T>
    {
        T[] all = Operands<T>();
        (T X, T Y, T Z)[] triples = [.. from x in all from y in all from z in all select (x, y, z)];
        T[] xs = [.. triples.Select(t => t.X)], ys = [.. triples.Select(t => t.Y)], zs = [.. triples.Select(t => t.Z)];
        long[] results = new long[triples.Length];
        TestDevice.For(0, results.Length, i => results[i] = method(xs[i], ys[i], zs[i]));

        // Another driver is still held to the operands from which no subnormal can come.
        bool keepsSubnormals = new DeviceFunctions(TestDevice).KeepsSubnormals<T>();
        Assert.Empty(triples.Where((t, i) => (keepsSubnormals || (IsSafe(t.X) && IsSafe(t.Y) && IsSafe(t.Z)))
            && results[i] != method(t.X, t.Y, t.Z)));

        static bool IsSafe(T x) => !T.IsFinite(x) || T.ILogB(x) == 0;
    }
}
