using System.Runtime.Loader;
using Cil2Spv;
using Cil2Spv.Native;
using Cil2Spv.Vulkan;

namespace Differential;

/// <summary>Compares a device with the CLR on a batch of kernels over arrays.</summary>
sealed class ArrayCheck(string path)
{
    const int Reads = 0, AlsoReads = 1, Shares = 2, Writes = 3;

    readonly Stage stage = Stage.Of(path);

    // Its own, so that its counters are this batch's.
    readonly VulkanDevice device = (Gpu.Default as VulkanDevice)?.OpenSeparately(0)
        ?? throw new InvalidOperationException("There is no Vulkan device to test.");

    public List<int> Ids { get; } = [];
    public Coverage Coverage { get; private set; } = new();
    public int Launches { get; private set; }
    public int Throwing { get; private set; }

    bool HasGroups => stage.Kind is SubjectKind.GroupKernel;

    public IEnumerable<Failure> Run()
    {
        foreach (Type glue in new AssemblyLoadContext(path).LoadFromAssemblyPath(Path.GetFullPath(path)).GetTypes()
            .Where(type => type.Name == "Glue"))
        {
            ArrayCase kernel = ArrayCase.Load(glue);
            DeviceCounters before = device.Session.Counters;
            string? difference = (HasGroups ? GroupTrials.List(kernel) : Trials(kernel))
                .Select(trial => Compare(kernel, trial) is string found ? $"with {trial}, {found}" : null)
                .FirstOrDefault(found => found is not null);
            DeviceCounters after = device.Session.Counters;
            Ids.Add(kernel.Id);
            int merged = Math.Sign(after.MergedDispatches - before.MergedDispatches);
            Coverage += HasGroups
                ? new Coverage(Tiled: 1, TiledAndMerged: merged)
                : new Coverage(1, Math.Sign(after.GuardedDispatches - before.GuardedDispatches), merged,
                    Math.Sign(after.AlignedDispatches - before.AlignedDispatches));
            if (difference is not null) yield return new(kernel.Id, stage, difference);
        }
    }

    // The seed is the same for all kernels, so that a shrunk one meets the same launches.
    static IEnumerable<Trial> Trials(ArrayCase kernel)
    {
        var random = new Random(1);
        foreach (Extent extent in Extents(kernel))
        {
            int[] lengths = ShortestLengths(kernel, extent);
            List<(Extent Extent, int[] Lengths)> trials =
            [
                (extent, lengths), (extent, lengths), (extent, [.. lengths.Select(length => length + 5)]),
                (extent with { Shift = -1 }, lengths), (extent with { Shift = 1 }, lengths),
                (extent with { Trap = extent.First }, lengths), (extent with { Trap = extent.End - 1 }, lengths),
                (extent with { Steps = 0 }, lengths), (extent with { Shift = int.MaxValue }, lengths),
                .. lengths.Select((_, cut) =>
                    (extent, lengths.Select((length, at) => Math.Max(0, at == cut ? length - 1 : length)).ToArray())),
            ];
            foreach ((int number, (Extent varied, int[] sized)) in trials.Index())
                yield return new(varied, number == 0 ? Apart(sized) : Mingle(kernel, sized, random));
        }
    }

    // Round sizes, a round pitch with odd sizes, odd sizes throughout, and less than one invocation's share.
    static Extent[] Extents(ArrayCase kernel) => kernel.Rank == 2
        ? [new(0, 24, 16, 24, 8), new(0, 23, 11, 28, 12), new(0, 13, 19, 13, 5), new(0, 3, 2, 3, 1)]
        : [
            new(0, 320, 1, 320, 8), new(kernel.TakesFirst ? 16 : 0, 83, 1, 84, 12),
            new(kernel.TakesFirst ? 7 : 0, 141, 1, 141, 5), new(kernel.TakesFirst ? -1 : 0, 3, 1, 3, 1),
        ];

    // Bisects for the lengths at which the kernel just fits, where a guard that is off by one shows.
    static int[] ShortestLengths(ArrayCase kernel, Extent extent)
    {
        int side = extent.Rows + extent.Steps + 4;
        int ample = kernel.TakesGrids ? side + extent.End : 2 * side * (side + extent.Pitch);
        int[] lengths = [ample, ample, ample, ample];
        for (int at = 0; at < lengths.Length; at++)
        {
            int tooShort = -1, enough = lengths[at];
            while (enough - tooShort > 1)
            {
                lengths[at] = tooShort < 0 ? 0 : (tooShort + enough) / 2;
                bool fits = kernel.RunOnClr(extent, Apart(lengths), goOn: false).Fault == ArrayCase.NoFault;
                if (fits) enough = lengths[at];
                else tooShort = lengths[at];
            }
            lengths[at] = enough;
        }
        return lengths;
    }

    static Slice[] Apart(int[] lengths) => [.. lengths.Select((length, store) => new Slice(store, 0, length))];

    // What is only read may overlap freely. The other two may coincide, or differ by less than a work item's cells.
    static Slice[] Mingle(ArrayCase kernel, int[] lengths, Random random)
    {
        Slice[] slices = Apart(lengths);
        int alignment = random.Next(2) == 0 ? 16 : 1;
        for (int at = 0; kernel.TakesSlices && at < slices.Length; at++)
            slices[at] = slices[at] with { Start = random.Next(4) * alignment };
        if (random.Next(2) == 0) slices[AlsoReads] = slices[AlsoReads] with { Store = Reads };
        if (kernel.TakesSlices && random.Next(2) == 0)
        {
            int end = slices[..Shares].Max(slice => slice.Start + slice.Length);
            slices[Writes] = new(Reads, (end + alignment - 1) / alignment * alignment, lengths[Writes]);
        }
        if (random.Next(3) > 0)
        {
            int overlap = kernel.TakesSlices && kernel.Cells > 1 ? random.Next(2) : 0;
            slices[Shares] = new(slices[Writes].Store, slices[Writes].Start + overlap, lengths[Shares]);
        }
        return slices;
    }

    // After a fault, any work item may or may not have run.
    string? Compare(ArrayCase kernel, Trial trial)
    {
        (Extent extent, Slice[] slices) = trial;
        (Aftermath expected, Aftermath actual) = HasGroups
            ? (GroupTrials.Run(kernel, Gpu.SingleCpu, trial), GroupTrials.Run(kernel, device, trial))
            : (kernel.RunOnClr(extent, slices, goOn: true), kernel.Run(device, extent, slices));
        Launches++;
        if (actual.Fault != expected.Fault) return $"the CLR gives {expected.Fault} but the device {actual.Fault}";
        bool threw = expected.Fault != ArrayCase.NoFault;
        if (threw) Throwing++;
        byte[][] old = threw ? kernel.Untouched(extent, slices) : [];
        foreach ((int store, byte[] bytes) in actual.Stores.Index())
            for (int at = bytes.AsSpan().CommonPrefixLength(expected.Stores[store]); at < bytes.Length; at++)
                if (bytes[at] != expected.Stores[store][at] && !(threw && bytes[at] == old[store][at]))
                    return $"byte {at} of store {store} is {bytes[at]} but on the CLR {expected.Stores[store][at]}";
        return null;
    }
}
