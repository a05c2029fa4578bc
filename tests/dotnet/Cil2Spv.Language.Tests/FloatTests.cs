using System.Numerics;

namespace Cil2Spv.Language.Tests;

public class FloatTests
{
    static long Arithmetic<T>(T x, T y) where T : IFloatingPointIeee754<T> =>
        FoldReals(Wide(x + y), Wide(x - y), Wide(x * y), Wide(x / y), Wide(-x), Wide(x * y + x));

    static long Functions<T>(T x, T y) where T : IFloatingPointIeee754<T> => FoldReals(
        Wide(T.Sqrt(x)), Wide(T.Min(x, y)), Wide(T.Max(x, y)), Wide(T.Abs(y)),
        Wide(T.FusedMultiplyAdd(x, y, -(x * y))));

    static long Rounding<T>(T x) where T : IFloatingPointIeee754<T> => FoldReals(Wide(T.Floor(x)), Wide(T.Ceiling(x)),
        Wide(T.Truncate(x)), Wide(T.Round(x)), Wide(T.Round(x, MidpointRounding.AwayFromZero)));

    static double Wide<T>(T x) where T : IFloatingPointIeee754<T> => double.CreateTruncating(x);

    [Fact]
    public void ARootThatSomeIterationsSkip() => Agree(i =>
    {
        long digest = 0;
        for (int step = 0; step < i; step++)
            if ((step + i) % 3 != 0) digest = Fold(digest, Bits(MathF.Sqrt((float)Y(step) * (i % 2 == 0 ? 1 : 1e-25f))));
        return digest;
    });

    [Fact] public void SingleArithmetic() => Agree(i => Arithmetic((float)X(i), (float)Y(i)));
    [Fact] public void DoubleArithmetic() => Agree(i => Arithmetic(X(i), Y(i)));
    [Fact] public void SingleFunctions() => Agree(i => Functions((float)X(i), (float)Y(i)));
    [Fact] public void DoubleFunctions() => Agree(i => Functions(X(i), Y(i)));
    [Fact] public void Remainders() => Agree(i => FoldReals(X(i) % Y(i), (float)X(i) % (float)Y(i)));

    [Fact]
    public void RoundingAtHalves() =>
        Agree(i => Fold(Rounding((i - 70) / 4f), Rounding((i - 70) / 4.0), Rounding(Y(i))));

    [Fact]
    public void Scaling() =>
        Agree(i => FoldReals(Math.ScaleB(Y(i), i - 70), MathF.ScaleB((float)Y(i), i), Math.ILogB(Y(i))));

    [Fact] public void SumsKeepTheirOrder() => Agree(i => Bits(Plain(i, 1) + 1e8f - 1e8f + Plain(i, 2)));

    [Fact]
    public void ConstantZerosAreNotFolded() => Agree(i => FoldReals((float)Y(i) * 0f, (float)Y(i) + 0f, 0.0 - Y(i)));

    [Fact] public void SignOfNaN() => AgreeOn<ArithmeticException>(i => Math.Sign(Y(i)));

    [Fact]
    public void Comparisons() => Agree(i =>
    {
        double x = X(i), y = Y(i);
        return Fold(Flag(x < y), Flag(!(x < y)), Flag(x >= y), Flag(x == y), Flag(x != y), x.CompareTo(y),
            Flag(x.Equals(y)));
    });

    [Fact]
    public void ToIntegersSaturates() => Agree(i =>
    {
        double x = X(i) + i % 12;
        return Fold((int)x, (uint)x, (long)x, (long)(ulong)x, (byte)x, (short)x, (int)(float)x, (long)(ulong)(float)x);
    });

    [Fact]
    public void CheckedToIntegers() => AgreeOn<OverflowException>(i => (i % 4) switch
    {
        0 => checked((int)X(i)),
        1 => checked((uint)(X(i) - 0.9)),
        2 => checked((byte)(float)X(i)),
        _ => checked((long)X(i)),
    });

    [Fact]
    public void FromIntegersRoundsOnce() => Agree(i =>
    {
        ulong x = (ulong)Left(i) + (1UL << 39) + (ulong)(i % 3);
        return FoldReals((float)x, (double)x, (float)(long)x, (float)(uint)x, (float)(int)x, (double)(uint)x);
    });
}
