using System.Runtime.CompilerServices;
using Cil2Spv.Device;
using Cil2Spv.Memory;

namespace Cil2Spv.Queries;

/// <summary>
/// Counts keys. A group counts in shared memory first. If each key has a slot there, the last group to finish moves the
/// totals to host memory, so one launch does it all. Otherwise each slot goes to the first key that asks for it, which
/// is likely to be a frequent one, and the others are counted in device memory.
/// </summary>
internal sealed class Histogram(int keyCount)
{
    private const int Slots = Zeros.Count;

    private Tiling tiling;
    private int groups;
    private object counts = null!, results = null!;

    [Fusion]
    public static int[] Run(GpuQuery<int> keys, int keyCount)
    {
        var histogram = new Histogram(keyCount);
        using Pass pass = keys.Open(histogram.Kernel);
        return pass.Device.IsVulkan ? histogram.RunOnDevice(pass) : histogram.RunOnCpu(pass);
    }

    private int[] RunOnDevice(Pass pass)
    {
        tiling = Tiling.InBatches(pass.Count);
        groups = checked((int)tiling.Groups);
        if (keyCount > Slots)
        {
            using var onDevice = new Scratch<int>(pass.Device, keyCount, BufferKind.Zeroed);
            counts = results = onDevice;
            pass.Launch(tiling.WorkItems);
            return onDevice.ToArray();
        }

        using var onHost = new Scratch<int>(pass.Device, keyCount, BufferKind.Shared);
        using var zeros = new Zeros(pass.Device);

        // A single group needs no atomics on the totals.
        (counts, results) = (groups == 1 ? onHost : zeros.Buffer, onHost);
        pass.Launch(tiling.WorkItems, waits: true);
        zeros.MarkAsZero();
        return onHost.AsSpan().ToArray();
    }

    private int[] RunOnCpu(Pass pass)
    {
        int[] totals = new int[keyCount];
        long mostRuns = pass.Count / (keyCount + 1L);
        foreach (Tally run in pass.RunOnCpu<int, Tally>(mostRuns, () => new Tally(new int[keyCount])))
        {
            for (int key = 0; key < keyCount; key++)
            {
                totals[key] = checked(totals[key] + run.Counts[key]);
            }
        }

        return totals;
    }

    private Action<long> Kernel(Reader<int> read) =>
        [GpuKernel(GroupSize = [Tiling.GroupSize])] (long item) => Count(item, read);

    private void Count(long item, Reader<int> read)
    {
        ref int memory = ref Tiling.Shared<int>(2 * Slots);
        ref int finishedGroups = ref Workgroup.SharedUninitialized<int>(1)[0];
        bool isAlone = groups == 1 && keyCount <= Slots;
        var slots = new SharedCounts(ref memory, counts, keyCount, mayOverflow: tiling.Count > int.MaxValue);
        int used = Math.Min(keyCount, Slots);
        for (int slot = Tiling.LaneOf(item); slot < used; slot += Tiling.GroupSize)
        {
            slots.Clear(slot);
        }

        Workgroup.Barrier();
        tiling.Accumulate(item, read, ref slots, inBatches: true);
        Workgroup.Barrier();
        for (int slot = Tiling.LaneOf(item); slot < used; slot += Tiling.GroupSize)
        {
            slots.Empty(slot, isAlone);
        }

        if (!isAlone && keyCount <= Slots)
        {
            Workgroup.Barrier();
            if (Zeros.IsLastGroup(counts, groups, Tiling.LaneOf(item), ref finishedGroups))
            {
                MoveTotalsToHost(Tiling.LaneOf(item));
            }
        }
    }

    private void MoveTotalsToHost(int lane)
    {
        for (int key = lane; key < keyCount; key += Tiling.GroupSize)
        {
            ref int total = ref Sequence.At<int>(counts, key);
            (Sequence.At<int>(results, key), total) = (total, 0);
        }
    }

    private readonly ref struct SharedCounts(ref int memory, object totals, int keyCount, bool mayOverflow)
        : IAccumulator<int>
    {
        private const int Nobody = -1;

        private readonly ref int first = ref memory;

        public void Clear(int slot)
        {
            CountIn(slot) = 0;
            KeyIn(slot) = keyCount <= Slots ? slot : Nobody;
        }

        public void Add(int element, long position)
        {
            int slot = Keys.Check(element, keyCount);
            if (keyCount <= Slots || TryClaim(element, out slot))
            {
                Relaxed.Add(ref CountIn(slot), 1);
            }
        }

        public void Empty(int slot, bool isAlone)
        {
            if (isAlone)
            {
                Sequence.At<int>(totals, slot) = CountIn(slot);
            }
            else if (CountIn(slot) != 0)
            {
                AddToTotal(KeyIn(slot), CountIn(slot));
            }
        }

        private ref int CountIn(int slot) => ref Unsafe.Add(ref first, slot);

        private ref int KeyIn(int slot) => ref Unsafe.Add(ref first, Slots + slot);

        // An atomic whose result is used makes its work item wait.
        private void AddToTotal(int key, int count)
        {
            ref int total = ref Sequence.At<int>(totals, key);
            if (mayOverflow)
            {
                _ = checked(Relaxed.Add(ref total, count) + count);
            }
            else
            {
                Relaxed.Add(ref total, count);
            }
        }

        // Counts the key at once if its slot belongs to another.
        private bool TryClaim(int key, out int slot)
        {
            slot = (int)((uint)key * 0x9E3779B1 / (uint)(0x100000000 / Slots));
            int owner = Relaxed.Load(ref KeyIn(slot));
            if (owner == Nobody)
            {
                owner = Relaxed.CompareExchange(ref KeyIn(slot), key, Nobody);
            }

            if (owner == key || owner == Nobody)
            {
                return true;
            }

            AddToTotal(key, 1);
            return false;
        }
    }

    private readonly record struct Tally(int[] Counts) : IAccumulator<int>
    {
        public void Add(int element, long position) => _ = checked(Counts[Keys.Check(element, Counts.Length)]++);
    }
}
