using System.Diagnostics.CodeAnalysis;
using Cil2Spv.Queries;

namespace Cil2Spv;

public static partial class GpuQuery
{
    /// <summary>
    /// The sum of elements of any type that has an operator +, and whose default is zero. A floating-point sum may
    /// round differently from System.Linq's, but the same way on each run.
    /// </summary>
    /// <exception cref="OverflowException">The sum of integers or decimals does not fit.</exception>
    public static T Sum<[DynamicallyAccessedMembers(Addition.Operators)] T>(this GpuQuery<T> source)
        where T : unmanaged =>
        Reduction<T, Total<T>>.Run(NotNull(source)) is { IsKnown: true } total
            ? total.Value
            : DecimalSums.SumInOrder(source);

    /// <summary>The sum of the elements that are not null.</summary>
    /// <inheritdoc cref="Sum{T}(GpuQuery{T})"/>
    public static T? Sum<[DynamicallyAccessedMembers(Addition.Operators)] T>(this GpuQuery<T?> source)
        where T : unmanaged => Values(source).Sum();

    /// <summary>The mean of the elements.</summary>
    /// <exception cref="InvalidOperationException">There are none.</exception>
    [Fusion]
    public static double Average(this GpuQuery<int> source) => Mean(source) ?? throw NoElements();

    /// <inheritdoc cref="Average(GpuQuery{int})"/>
    [Fusion]
    public static double Average(this GpuQuery<long> source) => Mean(source) ?? throw NoElements();

    /// <inheritdoc cref="Average(GpuQuery{int})"/>
    [Fusion]
    public static float Average(this GpuQuery<float> source) => Mean(source) ?? throw NoElements();

    /// <inheritdoc cref="Average(GpuQuery{int})"/>
    [Fusion]
    public static double Average(this GpuQuery<double> source) => Mean(source) ?? throw NoElements();

    /// <inheritdoc cref="Average(GpuQuery{int})"/>
    [Fusion]
    public static decimal Average(this GpuQuery<decimal> source) => Mean(source) ?? throw NoElements();

    /// <summary>The mean of the elements that are not null, or null if there are none.</summary>
    [Fusion]
    public static double? Average(this GpuQuery<int?> source) => Mean(Values(source));

    /// <inheritdoc cref="Average(GpuQuery{Nullable{int}})"/>
    [Fusion]
    public static double? Average(this GpuQuery<long?> source) => Mean(Values(source));

    /// <inheritdoc cref="Average(GpuQuery{Nullable{int}})"/>
    [Fusion]
    public static float? Average(this GpuQuery<float?> source) => Mean(Values(source));

    /// <inheritdoc cref="Average(GpuQuery{Nullable{int}})"/>
    [Fusion]
    public static double? Average(this GpuQuery<double?> source) => Mean(Values(source));

    /// <inheritdoc cref="Average(GpuQuery{Nullable{int}})"/>
    [Fusion]
    public static decimal? Average(this GpuQuery<decimal?> source) => Mean(Values(source));

    [Fusion]
    private static double? Mean(GpuQuery<int> source) =>
        CountAndSum(source) is { Count: > 0 } whole ? (double)whole.Reducer.Widened / whole.Count : null;

    [Fusion]
    private static double? Mean(GpuQuery<long> source) =>
        CountAndSum(source) is { Count: > 0 } whole ? (double)whole.Reducer.Value / whole.Count : null;

    [Fusion]
    private static double? Mean(GpuQuery<double> source) =>
        CountAndSum(source) is { Count: > 0 } whole ? whole.Reducer.Value / whole.Count : null;

    [Fusion]
    private static decimal? Mean(GpuQuery<decimal> source) =>
        CountAndSum(source) is { Count: > 0 } whole
            ? (whole.Reducer.IsKnown ? whole.Reducer.Value : DecimalSums.SumInOrder(source)) / whole.Count
            : null;

    [Fusion]
    private static float? Mean(GpuQuery<float> source) =>
        CountAndSum(source) is { Count: > 0 } whole ? (float)(whole.Reducer.AsDouble / whole.Count) : null;

    private static Counted<T, Total<T>> CountAndSum<T>(GpuQuery<T> source) =>
        Reduction<T, Counted<T, Total<T>>>.Run(NotNull(source));

    private static GpuQuery<T> Values<T>(GpuQuery<T?> source)
        where T : struct =>
        NotNull(source).Where(static value => value.HasValue).Select(static value => value.GetValueOrDefault());

    [Fusion]
    private static GpuQuery<T> NotNull<T>(GpuQuery<T> source)
    {
        ArgumentNullException.ThrowIfNull(source);
        return source;
    }
}
