using System.Numerics;
using System.Runtime.CompilerServices;
using Cil2Spv.Algorithms;
using Cil2Spv.Device;
using Cil2Spv.Memory;

namespace Cil2Spv.Queries;

/// <summary>
/// Sums values by key without atomics, so that any + will do, the order of the additions is fixed, and a frequent key
/// costs nothing extra. With few keys, each work item sums its own keys of what its group reads. Many keys, or large
/// values, are sorted first.
/// </summary>
internal sealed class KeyedSums<T>(int keyCount)
{
    private const int GroupSize = Tiling.GroupSize, FewKeys = 4 * GroupSize, MaskWords = GroupSize / 32;
    private const int MostBitsToCompare = 4, FewestRounds = 8, MostPartsForHost = 1024;

    // A value for each work item, and the masks, fit the 16 KiB of shared memory that every device has.
    private const int LargestSharedValue = 64;

    private readonly int keyBits = 32 - BitOperations.LeadingZeroCount((uint)Math.Max(keyCount - 1, 0));

    private Tiling tiling;
    private long groups;
    private object parts = null!, keys = null!, positions = null!, values = null!;

    private int KeysPerLane => Math.Max((1 << keyBits) / GroupSize, 1);

    public static T[] Run(GpuQuery<Keyed<T>> query, int keyCount)
    {
        Total<T>[] totals = new KeyedSums<T>(keyCount).FindTotals(query);
        return Array.TrueForAll(totals, total => total.IsKnown)
            ? Array.ConvertAll(totals, total => total.Value)
            : DecimalSums.SumInOrder(query, keyCount);
    }

    private Total<T>[] FindTotals(GpuQuery<Keyed<T>> query)
    {
        bool areFew = keyCount <= FewKeys && Unsafe.SizeOf<T>() <= LargestSharedValue;
        using Pass pass = areFew ? query.Open(KernelForFew) : query.Open(KernelForMany);
        return !pass.Device.IsVulkan ? RunOnCpu(pass) : areFew ? RunForFew(pass) : RunForMany(pass);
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
        tiling = new Tiling(pass.Count, FewestRounds * KeysPerLane);
        groups = tiling.Groups;
        long partCount = tiling.WorkItems * KeysPerLane;
        if (partCount > MostPartsForHost)
        {
            using var onDevice = new Scratch<Keyed<Total<T>>>(pass.Device, partCount);
            using var sorted = new SortedSums<T>(pass.Device, keyCount);
            parts = onDevice;
            pass.Launch(tiling.WorkItems, waits: true);
            return sorted.SumParts(onDevice);
        }

        using var onHost = new Scratch<Keyed<Total<T>>>(pass.Device, partCount, BufferKind.Shared);
        parts = onHost;
        pass.Launch(tiling.WorkItems);
        var totals = new Total<T>[keyCount];
        foreach ((int key, Total<T> total) in onHost.AsSpan())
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

    // The group is split into teams that have an owner for each key. In each round, every work item shares one value,
    // and the owners add those of their team that have their keys.
    private void SumFew(long item, Reader<Keyed<T>> read)
    {
        ref uint marks = ref Workgroup.Shared<uint>(FewKeys * MaskWords)[0];
        ref T sharedValues = ref Tiling.Shared<T>(GroupSize);
        int lane = Tiling.LaneOf(item), teamStart = lane >> keyBits << keyBits;
        OwnTotals totals = default;
        if (keyBits <= MostBitsToCompare)
        {
            totals[0] = SumByComparing(item, read, ref marks, ref sharedValues, teamStart);
        }
        else
        {
            SumByMasks(item, read, ref marks, ref sharedValues, teamStart, ref totals[0]);
        }

        int teams = Math.Max(GroupSize >> keyBits, 1);
        for (int owned = 0; owned < KeysPerLane; owned++)
        {
            int key = owned * GroupSize + lane - teamStart;
            long place = (key * groups + Tiling.GroupOf(item)) * teams + (lane >> keyBits);
            Sequence.At<Keyed<Total<T>>>(parts, place) = new(key, Unsafe.Add(ref totals[0], owned));
        }
    }

    // In a small team, each owner looks at every member's key.
    private Total<T> SumByComparing(long item, Reader<Keyed<T>> read, ref uint sharedKeys, ref T shared, int teamStart)
    {
        int lane = Tiling.LaneOf(item);
        Total<T> total = default;
        long position = tiling.FirstPosition(item);
        for (int round = 0; round < tiling.Rounds; round++, position += GroupSize)
        {
            Keyed<T> element = default;
            bool isKept = position < tiling.Count && read(position, out element);
            Unsafe.Add(ref sharedKeys, lane) = isKept ? (uint)element.Key : uint.MaxValue;
            Unsafe.Add(ref shared, lane) = element.Value;
            Workgroup.Barrier();
            for (int member = teamStart; member < teamStart + (1 << keyBits); member++)
            {
                if (Unsafe.Add(ref sharedKeys, member) == (uint)(lane - teamStart))
                {
                    total.Add(Unsafe.Add(ref shared, member), position);
                }
            }

            Workgroup.Barrier();
        }

        return total;
    }

    // In a large team, each member sets its own bit in a mask that belongs to its key.
    private void SumByMasks(
        long item,
        Reader<Keyed<T>> read,
        ref uint masks,
        ref T shared,
        int teamStart,
        ref Total<T> totals)
    {
        int lane = Tiling.LaneOf(item), member = lane - teamStart, words = Math.Min(1 << keyBits >> 5, MaskWords);
        long position = tiling.FirstPosition(item);
        for (int round = 0; round < tiling.Rounds; round++, position += GroupSize)
        {
            if (position < tiling.Count && read(position, out Keyed<T> element))
            {
                Unsafe.Add(ref shared, lane) = element.Value;
                Relaxed.Or(ref Unsafe.Add(ref masks, (member >> 5) * FewKeys + teamStart + element.Key), 1u << member);
            }

            Workgroup.Barrier();
            for (int owned = 0; owned < KeysPerLane; owned++)
            {
                Total<T> total = Unsafe.Add(ref totals, owned);
                for (int word = 0; word < words; word++)
                {
                    ref uint mask = ref Unsafe.Add(ref masks, word * FewKeys + owned * GroupSize + lane);
                    for (uint left = mask; left != 0; left &= left - 1)
                    {
                        int giver = teamStart + 32 * word + BitOperations.TrailingZeroCount(left);
                        total.Add(Unsafe.Add(ref shared, giver), position);
                    }

                    mask = 0;
                }

                Unsafe.Add(ref totals, owned) = total;
            }

            Workgroup.Barrier();
        }
    }

    [InlineArray(FewKeys / GroupSize)]
    private struct OwnTotals
    {
        private Total<T> total;
    }

    private readonly record struct Ledger(Total<T>[] Totals) : IAccumulator<Keyed<T>>
    {
        public void Add(Keyed<T> element, long position) => Totals[element.Key].Add(element.Value, position);
    }
}
