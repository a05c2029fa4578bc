using System.Runtime.CompilerServices;
using Cil2Spv.Algorithms;

namespace Cil2Spv.Queries;

/// <summary>
/// The ends whose result has the elements' type. A reference means something only within one launch, so elements that
/// hold any are stored, and the host combines them.
/// </summary>
internal static class Choices
{
    public static T? FindExtreme<T, TEnd>(GpuQuery<T> query)
        where TEnd : struct, IEnd =>
        RuntimeHelpers.IsReferenceOrContainsReferences<T>()
            ? FindOnHost(query, TEnd.IsGreatest)
            : FindOnDevice<T, TEnd>(query);

    public static T Fold<T>(GpuQuery<T> query, T seed, [GpuKernel] Func<T, T, T> function) =>
        RuntimeHelpers.IsReferenceOrContainsReferences<T>()
            ? FoldOnHost(query, seed, function)
            : FoldOnDevice(query, seed, function);

    [OnlyFor(TypeArguments.Values)]
    private static T FindOnDevice<T, TEnd>(GpuQuery<T> query)
        where TEnd : struct, IEnd => Reduction<T, Extreme<T, TEnd>>.Run(query).Value;

    [OnlyFor(TypeArguments.References)]
    private static T? FindOnHost<T>(GpuQuery<T> query, bool greatest)
    {
        T[] elements = query.ToArray();
        return greatest ? elements.Max() : elements.Min();
    }

    [OnlyFor(TypeArguments.Values)]
    private static T FoldOnDevice<T>(GpuQuery<T> query, T seed, [GpuKernel] Func<T, T, T> function) =>
        Folding<T>.Run(query, seed, function);

    [OnlyFor(TypeArguments.References)]
    private static T FoldOnHost<T>(GpuQuery<T> query, T seed, Func<T, T, T> function) =>
        query.ToArray().Aggregate(seed, function);
}
