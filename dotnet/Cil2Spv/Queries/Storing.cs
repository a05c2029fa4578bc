using System.Runtime.CompilerServices;

namespace Cil2Spv.Queries;

/// <summary>
/// Puts a query's elements into memory. One launch runs the steps once for each position and writes the element there,
/// with a flag if there is a filter. The gaps are closed afterwards.
/// </summary>
internal sealed class Storing<T> : IDisposable
{
    // Below this, closing the gaps on the host is quicker than more launches.
    private const int FewestBytesForDevice = 256 << 10;

    private object values = null!, flags = null!;
    private bool writesFlags;
    private Scratch<T>? deviceValues;
    private GpuBuffer<byte>? deviceFlags;

    public Pass Pass { get; set; } = null!;

    public Action<long> Kernel(Reader<T> read) =>
        position =>
        {
            bool isKept = read(position, out T element);
            if (isKept)
            {
                Sequence.At<T>(values, position) = element;
            }

            if (writesFlags)
            {
                Sequence.At<bool>(flags, position) = isKept;
            }
        };

    /// <summary>Gives an array or a <see cref="Scratch{T}"/> of just the elements, whichever costs less.</summary>
    public Sequence Run(bool toHost)
    {
        if (!Pass.Device.IsVulkan)
        {
            return RunOnCpu();
        }

        Allocate(toHost);
        Pass.Launch(Pass.Count, waits: true);
        return CloseGaps();
    }

    public async Task<Sequence> RunAsync()
    {
        if (!Pass.Device.IsVulkan)
        {
            return Pass.Device == Gpu.SingleCpu ? RunOnCpu() : await Task.Run(RunOnCpu).ConfigureAwait(false);
        }

        Allocate(toHost: true);
        await Pass.LaunchAsync(Pass.Count).ConfigureAwait(false);
        return CloseGaps();
    }

    public void Dispose()
    {
        deviceValues?.Dispose();
        deviceFlags?.Dispose();
        Pass?.Dispose();
    }

    private static Sequence Holding(T[] elements) => new(elements, elements.Length);

    private void Allocate(bool toHost)
    {
        long count = Pass.Count, bytes = count * Unsafe.SizeOf<T>();
        writesFlags = Pass.Filters;

        // The device would hold all elements and the kept ones at once, while arrays of the host are streamed.
        bool isTooLarge = bytes > Math.Min(Pass.Device.MaxBufferSize, Pass.Device.MemorySize / 3);
        bool hostClosesGaps = bytes < FewestBytesForDevice
            || (isTooLarge && count <= Array.MaxLength)
            || !Compaction.RunsOn(Pass.Device);
        if (RuntimeHelpers.IsReferenceOrContainsReferences<T>() || (toHost && (hostClosesGaps || !writesFlags)))
        {
            values = Scratch<T>.NewArray(count);
            flags = Scratch<bool>.NewArray(writesFlags ? count : 0);
        }
        else
        {
            values = deviceValues = new Scratch<T>(Pass.Device, count);
            flags = deviceFlags = Compaction.AllocateFlags(Pass.Device, writesFlags ? count : 0);
        }
    }

    private Sequence CloseGaps()
    {
        if (deviceValues is null)
        {
            return Holding(writesFlags ? Gather((T[])values, (bool[])flags) : (T[])values);
        }

        Scratch<T> elements = deviceValues;
        if (writesFlags)
        {
            using var compaction = new Compaction(deviceFlags!, Pass.Count);
            elements = compaction.Gather(deviceValues);
        }
        else
        {
            deviceValues = null;
        }

        return new Sequence(elements, elements.Count, IsTemporary: true);
    }

    private static T[] Gather(T[] all, bool[] isKept)
    {
        T[] elements = Scratch<T>.NewArray(isKept.AsSpan().Count(true));
        for (int position = 0, next = 0; next < elements.Length; position++)
        {
            elements[next] = all[position];
            next += isKept[position] ? 1 : 0;
        }

        return elements;
    }

    private Sequence RunOnCpu()
    {
        if (!Pass.Filters)
        {
            T[] all = Scratch<T>.NewArray(Pass.Count);
            Pass.RunOnCpu<T, Writer>(Pass.Count, () => new Writer(all));
            return Holding(all);
        }

        Collector[] runs = Pass.RunOnCpu<T, Collector>(Pass.Count, static () => new Collector([]));
        T[] elements = Scratch<T>.NewArray(runs.Sum(run => (long)run.Elements.Count));
        int next = 0;
        foreach (Collector run in runs)
        {
            run.Elements.CopyTo(elements, next);
            next += run.Elements.Count;
        }

        return Holding(elements);
    }

    private readonly struct Writer(T[] elements) : IAccumulator<T>
    {
        public void Add(T element, long position) => elements[position] = element;
    }

    private readonly record struct Collector(List<T> Elements) : IAccumulator<T>
    {
        public void Add(T element, long position) => Elements.Add(element);
    }
}
