using System.Numerics;

namespace Cil2Spv.Tests;

public readonly record struct Line(float Slope, double Intercept);

public readonly record struct Lookup(int[] Table, int Shift);

public static class Basic
{
    [GpuKernel]
    public static void Add(int i, ReadOnlySpan<int> left, ReadOnlySpan<int> right, Span<int> sum) =>
        sum[i] = left[i] + right[i];

    [GpuKernel]
    public static void Raise(int i, Span<int> values, int amount = 1) => values[i] += amount;

    [GpuKernel]
    public static void Raise(long i, Span<double> values, in Line line) =>
        values[(int)i] += line.Slope * i + line.Intercept;

    [GpuKernel]
    public static void Measure(int i, int[]? source, int[] lengths) => lengths[i] = source?.Length ?? -1;

    [GpuKernel]
    public static void Stamp(long i, GpuBuffer<long> target) => target[i] = target.LongLength - i;

    [GpuKernel(Rank = 3)]
    public static void Number(int z, int y, long x, int[,,] cells) => cells[z, y, x] = z * 100 + y * 10 + (int)x;

    [GpuKernel]
    public static void Translate(int i, Lookup lookup, Span<int> values) =>
        values[i] = lookup.Table[values[i]] + lookup.Shift;

    [GpuKernel]
    public static void Idle(int i) { }

    [GpuKernel]
    public static void AddEach(int i, Span<int> values, params ReadOnlySpan<int> amounts) => values[i] += amounts[i];

    [GpuKernel]
    public static void Defaults(
        int i,
        Span<double> result,
        float half = 0.1f,
        double low = double.NegativeInfinity,
        DayOfWeek day = DayOfWeek.Friday,
        int? none = null,
        char quote = '\'') =>
        result[i] = Math.Max(half, low) + (int)day + (none ?? quote);
}

public static class Generic
{
    [GpuKernel]
    public static void Scale<T>(int i, T factor, ReadOnlySpan<T> source, Span<T> target)
        where T : INumber<T> => target[i] = factor * source[i];

    [GpuKernel]
    public static void Convert<TFrom, TTo>(int i, TFrom[] source, Span<TTo> target)
        where TFrom : unmanaged, INumber<TFrom>
        where TTo : struct, INumber<TTo> => target[i] = TTo.CreateTruncating(source[i]);

    [GpuKernel]
    public static void Apply<T>(int i, Span<T> values, [GpuKernel] Func<T, T> function) =>
        values[i] = function(values[i]);
}

internal static class Holder<T>
    where T : unmanaged
{
    [GpuKernel]
    public static void Spread(int i, T value, Span<T> target) => target[i] = value;
}

internal static class Left
{
    internal static class Inner
    {
        [GpuKernel]
        internal static void Mark(int i, Span<int> values) => values[i] = 1;
    }
}

internal static class Right
{
    internal static class Inner
    {
        [GpuKernel]
        internal static void Mark(int i, Span<int> values) => values[i] = 2;
    }
}

internal sealed class Awkward
{
    [GpuKernel]
    public static void @checked(
        int @int,
        int device,
        int call,
        int Launcher,
        int x,
        int Argument0,
        int größe,
        Span<int> @out) =>
        @out[@int] = device + call + Launcher + x + Argument0 + größe;

    [GpuKernel]
    public static void checkedCall(int start, Span<int> stop) => stop[start] = 7;
}
