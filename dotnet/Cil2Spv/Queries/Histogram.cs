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
    private object counts = null!;

    [Fusion]
    public static int[] Run(GpuQuery<int> keys, int keyCount)
    {
        var histogram = new Histogram(keyCount);
        using Pass pass = keys.Open(histogram.Kernel);
        int[] counts = pass.Device.IsVulkan ? histogram.RunOnDevice(pass) : histogram.RunOnCpu(pass);

        // Counts wrap around, which takes more elements than an array has.
        return pass.Count > int.MaxValue && counts.Any(count => count < 0) ? throw new OverflowException() : counts;
    }

    private int[] RunOnDevice(Pass pass)
    {
        using var totals = new Scratch<int>(pass.Device, keyCount, BufferKind.Zeroed);
        counts = totals;
        tiling = new Tiling(pass.Count, FewestRounds);
        pass.Launch(tiling.WorkItems, waits: keyCount == 0);
        return totals.ToArray();
    }

    private int[] RunOnCpu(Pass pass)
    {
        int[] totals = new int[keyCount];
        foreach (Tally run in pass.RunOnCpu<int, Tally>(pass.Count / (keyCount + 1L), () => new Tally(new int[keyCount])))
        {
            for (int key = 0; key < keyCount; key++)
            {
                totals[key] += run.Counts[key];
            }
        }

        return totals;
    }

    private Action<long> Kernel(Reader<int> read) =>
        [GpuKernel(GroupSize = [Tiling.GroupSize])] (long item) => Count(item, read);

    private void Count(long item, Reader<int> read)
    {
        var slots = new SharedCounts(ref Tiling.Shared<int>(2 * Slots), counts, keyCount);
        int used = Math.Min(keyCount, Slots);
        for (int slot = Tiling.LaneOf(item); slot < used; slot += Tiling.GroupSize)
        {
            slots.Clear(slot);
        }

        Workgroup.Barrier();
        tiling.Accumulate(item, read, ref slots);
        Workgroup.Barrier();
        for (int slot = Tiling.LaneOf(item); slot < used; slot += Tiling.GroupSize)
        {
            slots.Empty(slot);
        }
    }

    private readonly ref struct SharedCounts(ref int memory, object totals, int keyCount) : IAccumulator<int>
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
            int slot = keyCount <= Slots ? element : Claim(element);
            if (slot != Nobody)
            {
                Relaxed.Add(ref CountIn(slot), 1);
            }
        }

        public void Empty(int slot)
        {
            if (CountIn(slot) != 0)
            {
                Relaxed.Add(ref Sequence.At<int>(totals, KeyIn(slot)), CountIn(slot));
            }
        }

        private ref int CountIn(int slot) => ref Unsafe.Add(ref first, slot);

        private ref int KeyIn(int slot) => ref Unsafe.Add(ref first, Slots + slot);

        // Counts the key at once if its slot belongs to another.
        private int Claim(int key)
        {
            int slot = (int)((uint)key * 0x9E3779B1 / (uint)(0x100000000 / Slots));
            int owner = Relaxed.Load(ref KeyIn(slot));
            if (owner == Nobody)
            {
                owner = Relaxed.CompareExchange(ref KeyIn(slot), key, Nobody);
            }

            if (owner == key || owner == Nobody)
            {
                return slot;
            }

            Relaxed.Add(ref Sequence.At<int>(totals, key), 1);
            return Nobody;
        }
    }

    private readonly record struct Tally(int[] Counts) : IAccumulator<int>
    {
        public void Add(int element, long position) => Counts[element]++;
    }
}
