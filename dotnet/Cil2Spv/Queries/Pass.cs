using System.Runtime.ExceptionServices;
using Cil2Spv.Algorithms;
using Cil2Spv.HostData;
using Cil2Spv.Launching;
using Cil2Spv.Memory;

namespace Cil2Spv.Queries;

/// <summary>Fused steps over elements in memory, ready to run once. Disposal frees what earlier passes left.</summary>
internal sealed class Pass(GpuDevice device, Sequence input, Delegate reader) : IDisposable
{
    private List<Sequence>? seconds;
    private bool hasSteps;

    public GpuDevice Device { get; } = device;

    public Sequence Input { get; } = input;

    /// <summary>The number of positions to read.</summary>
    public long Count { get; set; } = input.Count;

    /// <summary>What reading past the last position throws, or null.</summary>
    public ExceptionDispatchInfo? Failure { get; private set; } = input.Failure;

    public Delegate Reader { get; private set; } = reader;

    /// <summary>What a Vulkan device runs.</summary>
    public Action<long>? Kernel { get; set; }

    public bool Filters { get; private set; }

    public static bool HasModule(Action<long> kernel) =>
        BoundLaunch.FindPlan(new Launch(Grid.Between(0L, 1L), kernel)) is not null;

    public void Append(Step step, Sequence? second)
    {
        if (second is { } other)
        {
            (seconds ??= []).Add(other);
            (other.Items as BufferView)?.CheckUsableOn(Device);
            if (other.Count < Count)
            {
                (Count, Failure) = (other.Count, ReadUnpaired(step, other.Count) ?? other.Failure);
            }
        }

        Reader = step.Compose!(Reader, second?.Items);
        hasSteps = true;
        Filters |= step.Role == FusionRole.Filters;
    }

    /// <summary>Launches the kernel. If it is only queued, a wait on a buffer that it wrote must follow.</summary>
    public void Launch(long workItems, bool waits = false) =>
        Device.Submit(new Launch(Grid.Between(0L, workItems), Kernel!) { Waits = waits });

    public Task LaunchAsync(long workItems) =>
        Device.StartWatched(Grid.Between(0L, workItems), Kernel!, null, CancellationToken.None);

    /// <summary>On the CPU, reads runs of positions at once, and returns what each has gathered, in order.</summary>
    public TAccumulator[] RunOnCpu<T, TAccumulator>(long mostRuns, Func<TAccumulator> create)
        where TAccumulator : struct, IAccumulator<T>
    {
        const int EnoughRuns = 256;
        var read = (Reader<T>)Reader;
        long length = Buffers.CountParts(Count, Captures.HaveOwnRandom(read) ? 1 : Math.Clamp(mostRuns, 1, EnoughRuns));
        var runs = new TAccumulator[Count == 0 ? 0 : Buffers.CountParts(Count, length)];
        Kernel = run =>
        {
            TAccumulator accumulator = create();
            for (long position = run * length, end = Math.Min(position + length, Count); position < end; position++)
            {
                if (read(position, out T element))
                {
                    accumulator.Add(element, position);
                }
            }

            runs[run] = accumulator;
        };
        Launch(runs.Length);
        return runs;
    }

    public void Dispose()
    {
        Input.Dispose();
        seconds?.ForEach(second => second.Dispose());
    }

    // System.Linq takes an element from the first input of a Zip before it finds the second at its end.
    private ExceptionDispatchInfo? ReadUnpaired(Step zip, long position)
    {
        try
        {
            if (hasSteps)
            {
                Device.Submit(new Launch(Grid.Between(position, position + 1), zip.Drop!(Reader)) { Waits = true });
            }

            return null;
        }
        catch (Exception error) when (error is not GpuException)
        {
            return ExceptionDispatchInfo.Capture(error);
        }
    }
}
