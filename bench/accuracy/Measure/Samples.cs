using System.Numerics;

namespace Cil2Spv.Accuracy;

/// <summary>
/// Seeded arguments for one function, with the true results to judge others by. Special values come first; the rest
/// cover every exponent, and crowd near 0, near 1, near multiples of pi / 2 and where results overflow.
/// </summary>
internal sealed class Samples<T>
    where T : IBinaryFloatingPointIeee754<T>, IMinMaxValue<T>
{
    private static readonly int MaxExponent = T.ILogB(T.MaxValue);
    private static readonly int MinExponent = T.ILogB(T.Epsilon);
    private static readonly int Precision = T.One.GetSignificandBitLength();

    private readonly Random random;
    private readonly T[] onClr;
    private readonly BigFloat?[] truths;

    public Samples(Function function, int count, int seed = 1)
    {
        random = new(seed);
        T[] specials = Specials();
        List<(T X, T Y)> pairs =
            [.. specials.SelectMany(_ => function.TakesTwo() ? specials : [T.One], (x, y) => (x, y))];
        for (int i = 0; i < count; i++)
        {
            pairs.Add(NextPair(function));
        }
        (X, Y) = ([.. pairs.Select(pair => pair.X)], [.. pairs.Select(pair => pair.Y)]);
        onClr = [.. pairs.Select(pair => function.Apply(pair.X, pair.Y))];
        truths = new BigFloat?[X.Length];
        Parallel.For(0, X.Length, i => truths[i] = IsOrdinary(X[i]) && IsOrdinary(Y[i]) && T.IsFinite(onClr[i])
            ? Truth.Of(function, double.CreateChecked(X[i]), double.CreateChecked(Y[i]))
            : (BigFloat?)null);
    }

    public T[] X { get; }

    public T[] Y { get; }

    /// <summary>Whether an argument or the result is subnormal, which some drivers flush to zero.</summary>
    public bool TouchesSubnormal(int i) =>
        T.IsSubnormal(X[i]) || T.IsSubnormal(Y[i])
            || (truths[i] is { Sign: not 0 } truth && truth.Magnitude < 1 - MaxExponent);

    public bool MatchesClr(int i, T result) =>
        result.Equals(onClr[i]) && (T.IsNaN(result) || T.IsNegative(result) == T.IsNegative(onClr[i]));

    /// <summary>In ULP of the true value. It is infinite where a zero, an infinity or a NaN is not the CLR's.</summary>
    public double Error(int i, T result)
    {
        BigFloat? known = truths[i] ?? (IsOrdinary(onClr[i]) ? double.CreateChecked(onClr[i]) : (BigFloat?)null);
        if (known is not { Sign: not 0 } truth)
        {
            return MatchesClr(i, result) ? 0 : double.PositiveInfinity;
        }
        if (!T.IsFinite(result) || (T.IsNegative(result) != truth.Sign < 0 && !MatchesClr(i, result)))
        {
            return double.PositiveInfinity;
        }
        int ulpExponent = Math.Max(truth.Magnitude + 1 - Precision, MinExponent);
        return Math.Abs((double.CreateChecked(result) - truth).Scale(-ulpExponent).ToDouble());
    }

    private static bool IsOrdinary(T x) => T.IsFinite(x) && !T.IsZero(x);

    private static T[] Specials()
    {
        T[] positive =
        [
            T.Epsilon, T.ScaleB(T.One, 1 - MaxExponent), T.BitDecrement(T.One), T.BitIncrement(T.One), T.MaxValue,
            T.BitDecrement(T.ScaleB(T.One, Precision)), T.Pi, T.PositiveInfinity, T.NaN,
            .. new[] { 0, 0.5, 1, 1.5, 2, 3, 10, 1e10 }.Select(T.CreateChecked),
        ];
        return [.. positive, .. positive.Select(x => -x)];
    }

    private (T X, T Y) NextPair(Function function)
    {
        bool positive =
            function is Function.Log or Function.Log2 or Function.Log10 or Function.LogInBase or Function.Acosh;
        T x = positive ? T.Abs(Next()) : Next();
        T wholeRange = T.CreateChecked(Within(-MinExponent + 2) / Math.Log2(double.CreateChecked(T.Abs(x))));
        return function switch
        {
            Function.Pow => random.Next(4) == 0 ? (x, T.Round(wholeRange)) : (T.Abs(x), wholeRange),
            Function.RootN => (x, T.CreateChecked(random.Next(-5000, 5000) >> random.Next(11))),
            _ => (x, !function.TakesTwo() ? T.One : positive ? T.Abs(Next()) : Next()),
        };
    }

    private T Next() => T.CreateSaturating(random.Next(8) switch
    {
        0 => Math.ScaleB(Within(1), random.Next(MinExponent, MaxExponent + 2)),
        1 => Math.ScaleB(Within(1), random.Next(-Precision - 2, 34)),
        2 => Within(-MinExponent + 2),
        3 => Math.CopySign(1 + Math.ScaleB(Within(1), -random.Next(Precision)), Within(1)),
        4 => Math.Round(Math.ScaleB(Within(1), random.Next(1, 34))) * (Math.PI / 2),
        5 => Within(1),
        _ => Within(4),
    });

    private double Within(double limit) => Math.CopySign(limit * random.NextDouble(), random.Next(2) - 0.5);
}
