using System.Numerics;
using System.Runtime.CompilerServices;
using Cil2Spv.Algorithms;

namespace Cil2Spv.Queries;

/// <summary>A value with its key.</summary>
internal readonly record struct Keyed<T>(int Key, T Value);

/// <summary>
/// Sums values by key without atomics, so that any + will do, the order of the additions is fixed, and a frequent key
/// costs nothing extra. With few keys, each work item sums one key of what its group reads. Many keys are sorted first.
/// </summary>
internal sealed class KeyedSums<T>(int keyCount)
{
    private const int GroupSize = Tiling.GroupSize, FewestRounds = 8, MostPartsForHost = 8 * GroupSize;

    private Tiling tiling;
    private long groups;
    private object parts = null!, keys = null!, positions = null!, values = null!;

    public static T[] Run(GpuQuery<Keyed<T>> query, int keyCount)
    {
        var sums = new KeyedSums<T>(keyCount);
        bool areFew = keyCount <= GroupSize;
        using Pass pass = areFew ? query.Open(sums.KernelForFew) : query.Open(sums.KernelForMany);
        Total<T>[] totals =
            !pass.Device.IsVulkan ? sums.RunOnCpu(pass)
            : areFew ? sums.RunForFew(pass)
            : sums.RunForMany(pass);
        return Array.ConvertAll(totals, total => total.Value);
    }

    private Total<T>[] RunOnCpu(Pass pass)
    {
        var totals = new Total<T>[keyCount];
        long mostRuns = pass.Count / (keyCount + 1L);
        foreach (Ledger run in pass.RunOnCpu<Keyed<T>, Ledger>(mostRuns, () => new Ledger(new Total<T>[keyCount])))
        {
            for (int key = 0; key < keyCount; key++)
            {
                totals[key].Merge(run.Totals[key]);
            }
        }

        return totals;
    }

    private Total<T>[] RunForFew(Pass pass)
    {
        tiling = new Tiling(pass.Count, FewestRounds);
        groups = tiling.Groups;
        if (tiling.WorkItems > MostPartsForHost)
        {
            using var onDevice = new Scratch<Keyed<Total<T>>>(pass.Device, tiling.WorkItems);
            using var sorted = new SortedSums<T>(pass.Device, keyCount);
            parts = onDevice;
            pass.Launch(tiling.WorkItems, waits: true);
            return sorted.SumParts(onDevice);
        }

        var onHost = new Keyed<Total<T>>[tiling.WorkItems];
        parts = onHost;
        pass.Launch(tiling.WorkItems);
        var totals = new Total<T>[keyCount];
        foreach ((int key, Total<T> total) in onHost)
        {
            if (key < keyCount)
            {
                totals[key].Merge(total);
            }
        }

        return totals;
    }

    private Total<T>[] RunForMany(Pass pass)
    {
        int count = checked((int)pass.Count);
        using GpuBuffer<uint> sortedKeys = pass.Device.AllocateUninitialized<uint>(count),
            order = pass.Device.AllocateUninitialized<uint>(count);
        using var unsorted = new Scratch<T>(pass.Device, count);
        using var sorted = new SortedSums<T>(pass.Device, keyCount);
        (keys, positions, values) = (sortedKeys, order, unsorted);
        pass.Launch(count, waits: true);
        RadixSort.SortLowBits(sortedKeys, order, BitOperations.Log2((uint)keyCount) + 1);
        return sorted.SumValues(sortedKeys, order, unsorted);
    }

    private Action<long> KernelForFew(Reader<Keyed<T>> read) =>
        [GpuKernel(GroupSize = [GroupSize])] (long item) => SumFew(item, read);

    // What a filter drops gets a key past the last.
    private Action<long> KernelForMany(Reader<Keyed<T>> read) =>
        position =>
        {
            bool isKept = read(position, out Keyed<T> element);
            Sequence.At<int>(keys, position) = isKept ? element.Key : keyCount;
            Sequence.At<int>(positions, position) = (int)position;
            Sequence.At<T>(values, position) = element.Value;
        };

    // The group is split into teams that have a work item for each key, and a team looks at what its own members read.
    private void SumFew(long item, Reader<Keyed<T>> read)
    {
        ref int sharedKeys = ref Tiling.Shared<int>(GroupSize);
        ref T sharedValues = ref Tiling.Shared<T>(GroupSize);
        int teamBits = 32 - BitOperations.LeadingZeroCount((uint)Math.Max(keyCount - 1, 0));
        int lane = Tiling.LaneOf(item), team = lane >> teamBits, key = lane - (team << teamBits);
        Total<T> total = default;
        long position = tiling.FirstPosition(item);
        for (int round = 0; round < tiling.Rounds; round++, position += GroupSize)
        {
            Keyed<T> element = default;
            bool isKept = position < tiling.Count && read(position, out element);
            Unsafe.Add(ref sharedKeys, lane) = isKept ? element.Key : -1;
            Unsafe.Add(ref sharedValues, lane) = element.Value;
            Workgroup.Barrier();
            for (int member = team << teamBits; member < (team + 1) << teamBits; member++)
            {
                if (Unsafe.Add(ref sharedKeys, member) == key)
                {
                    total.Add(Unsafe.Add(ref sharedValues, member), position);
                }
            }

            Workgroup.Barrier();
        }

        long place = (key * groups + Tiling.GroupOf(item)) * (GroupSize >> teamBits) + team;
        Sequence.At<Keyed<Total<T>>>(parts, place) = new(key, total);
    }

    private readonly record struct Ledger(Total<T>[] Totals) : IAccumulator<Keyed<T>>
    {
        public void Add(Keyed<T> element, long position) => Totals[element.Key].Add(element.Value, position);
    }
}
