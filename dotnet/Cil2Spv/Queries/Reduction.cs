using System.Runtime.CompilerServices;

namespace Cil2Spv.Queries;

/// <summary>An accumulator that starts as its default, and whose result does not depend on who read what.</summary>
internal interface IReducer<in T, TSelf> : IAccumulator<T>
{
    void Merge(TSelf other);
}

/// <summary>Reduces a query in one launch. Each group leaves its result in host memory, where they are merged.</summary>
internal sealed class Reduction<T, TReducer>
    where TReducer : struct, IReducer<T, TReducer>
{
    private Tiling tiling;
    private object results = null!;

    public static TReducer Run(GpuQuery<T> query)
    {
        TReducer whole = default;
        foreach (TReducer part in RunInParts(query))
        {
            whole.Merge(part);
        }

        return whole;
    }

    public static TReducer[] RunInParts(GpuQuery<T> query)
    {
        var reduction = new Reduction<T, TReducer>();
        using Pass pass = query.Open(reduction.Kernel);
        if (!pass.Device.IsVulkan)
        {
            return pass.RunOnCpu<T, TReducer>(pass.Count, static () => default);
        }

        reduction.tiling = new Tiling(pass.Count);
        var parts = new TReducer[reduction.tiling.Groups];
        reduction.results = parts;
        pass.Launch(reduction.tiling.WorkItems);
        return parts;
    }

    private Action<long> Kernel(Reader<T> read) =>
        [GpuKernel(GroupSize = [Tiling.GroupSize])] (long item) => Reduce(item, read);

    private void Reduce(long item, Reader<T> read)
    {
        ref TReducer shared = ref Tiling.Shared<TReducer>(Tiling.GroupSize / 2);
        TReducer own = default;
        tiling.Accumulate(item, read, ref own);

        int lane = Tiling.LaneOf(item);
        for (int half = Tiling.GroupSize / 2; half > 0; half >>= 1)
        {
            // A lane writes only the slot that it read in the first round, so one barrier a round is enough.
            if (lane >= half && lane < 2 * half)
            {
                Unsafe.Add(ref shared, lane & (Tiling.GroupSize / 2 - 1)) = own;
            }

            Workgroup.Barrier();
            if (lane < half)
            {
                own.Merge(Unsafe.Add(ref shared, (lane + half) & (Tiling.GroupSize / 2 - 1)));
            }
        }

        if (lane == 0)
        {
            Sequence.At<TReducer>(results, Tiling.GroupOf(item)) = own;
        }
    }
}
