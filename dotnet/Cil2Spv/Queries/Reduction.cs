using System.Runtime.CompilerServices;
using Cil2Spv.Memory;

namespace Cil2Spv.Queries;

/// <summary>An accumulator that starts as its default, and whose result does not depend on who read what.</summary>
internal interface IReducer<in T, TSelf> : IAccumulator<T>
{
    void Merge(TSelf other);
}

/// <summary>
/// Reduces a query in one launch. A few groups leave their results in host memory. Many would wait on the bus for
/// that, so the one that finishes last merges them first, in a fixed order. No group waits for another.
/// </summary>
internal sealed class Reduction<T, TReducer>
    where TReducer : struct, IReducer<T, TReducer>
{
    private const int GroupSize = Tiling.GroupSize, MostGroupsForHost = 256;

    private Tiling tiling;
    private int groups;
    private object parts = null!, zeros = null!, whole = null!;

    public static TReducer Run(GpuQuery<T> query)
    {
        var reduction = new Reduction<T, TReducer>();
        using Pass pass = query.Open(reduction.Kernel);
        return pass.Device.IsVulkan
            ? reduction.RunOnDevice(pass)
            : MergeAll(pass.RunOnCpu<T, TReducer>(pass.Count, static () => default));
    }

    private static TReducer MergeAll(ReadOnlySpan<TReducer> parts)
    {
        TReducer whole = default;
        foreach (TReducer part in parts)
        {
            whole.Merge(part);
        }

        return whole;
    }

    // Leaves the group's result with lane 0. A lane writes only the slot that it read in the first round, so one
    // barrier a round is enough.
    private static void MergeAcrossGroup(ref TReducer own, ref TReducer shared, int lane)
    {
        const int SlotMask = GroupSize / 2 - 1;
        for (int half = GroupSize / 2; half > 0; half >>= 1)
        {
            if (lane >= half && lane < 2 * half)
            {
                Unsafe.Add(ref shared, lane & SlotMask) = own;
            }

            Workgroup.Barrier();
            if (lane < half)
            {
                own.Merge(Unsafe.Add(ref shared, (lane + half) & SlotMask));
            }
        }
    }

    private TReducer RunOnDevice(Pass pass)
    {
        tiling = new Tiling(pass.Count);
        groups = checked((int)tiling.Groups);
        bool areFew = groups <= MostGroupsForHost;
        using var results = new Scratch<TReducer>(pass.Device, areFew ? groups : 1, BufferKind.Shared);
        using Scratch<TReducer>? onDevice = areFew ? null : new(pass.Device, groups);
        using var counter = new Zeros(pass.Device);
        (parts, zeros, whole) = (onDevice ?? results, counter.Buffer, results);
        pass.Launch(tiling.WorkItems);
        counter.MarkAsZero();
        return MergeAll(results.AsSpan());
    }

    private Action<long> Kernel(Reader<T> read) =>
        [GpuKernel(GroupSize = [GroupSize])] (long item) => Reduce(item, read);

    private void Reduce(long item, Reader<T> read)
    {
        ref TReducer shared = ref Tiling.Shared<TReducer>(GroupSize / 2);
        ref int finishedGroups = ref Workgroup.SharedUninitialized<int>(1)[0];
        int lane = Tiling.LaneOf(item);
        TReducer own = default;
        tiling.Accumulate(item, read, ref own);
        MergeAcrossGroup(ref own, ref shared, lane);
        if (lane == 0)
        {
            Sequence.At<TReducer>(parts, Tiling.GroupOf(item)) = own;
        }

        if (groups <= MostGroupsForHost || !Zeros.IsLastGroup(zeros, groups, lane, ref finishedGroups))
        {
            return;
        }

        own = default;
        for (int group = lane; group < groups; group += GroupSize)
        {
            own.Merge(Sequence.At<TReducer>(parts, group));
        }

        MergeAcrossGroup(ref own, ref shared, lane);
        if (lane == 0)
        {
            Sequence.At<TReducer>(whole, 0) = own;
        }
    }
}
