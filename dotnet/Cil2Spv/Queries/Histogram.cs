using System.Runtime.CompilerServices;
using Cil2Spv.Device;

namespace Cil2Spv.Queries;

/// <summary>
/// Counts keys. A group counts in shared memory first. If the keys outnumber its slots, each slot goes to the first key
/// that asks for it, which is likely to be a frequent one, and the others are counted in device memory.
/// </summary>
internal sealed class Histogram(int keyCount)
{
    private const int Slots = 1024;

    // A group must read enough to pay for clearing and emptying its slots.
    private const int FewestRounds = 8;

    private Tiling tiling;
    private bool isAlone;
    private object counts = null!;

    [Fusion]
    public static int[] Run(GpuQuery<int> keys, int keyCount)
    {
        var histogram = new Histogram(keyCount);
        using Pass pass = keys.Open(histogram.Kernel);
        return pass.Device.IsVulkan ? histogram.RunOnDevice(pass) : histogram.RunOnCpu(pass);
    }

    private int[] RunOnDevice(Pass pass)
    {
        tiling = new Tiling(pass.Count, FewestRounds);

        // A group that has all the counts to itself needs no atomics on them, and so can put them in host memory.
        isAlone = tiling.Groups <= 1 && keyCount <= Slots;
        using var totals = new Scratch<int>(pass.Device, keyCount, isAlone ? BufferKind.Shared : BufferKind.Zeroed);
        counts = totals;
        pass.Launch(tiling.WorkItems, waits: keyCount == 0);
        return isAlone ? totals.AsSpan().ToArray() : totals.ToArray();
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
