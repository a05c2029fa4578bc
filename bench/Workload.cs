using ILGPU;
using ILGPU.Runtime;

namespace Bench;

/// <summary>
/// A kernel that reads buffers on the device and writes one element for each work item. Both sides are timed, and
/// checked at sampled work items against the kernel's C# on the CLR.
/// </summary>
sealed class Workload<TInput, TOutput> where TInput : unmanaged where TOutput : unmanaged
{
    public delegate void IlgpuLaunch(KernelConfig groups, ArrayView<TInput>[] inputs, ArrayView<TOutput> output);

    public int Height { get; init; } = 1;
    public required int Width { get; init; }
    public required TInput[][] Inputs { get; init; }

    /// <summary>What the output holds before a launch; zeros if null.</summary>
    public TOutput[]? Initial { get; init; }

    /// <summary>Runs one work item, numbered row by row, on the CLR.</summary>
    public required Action<int, TInput[][], TOutput[]> OnClr { get; init; }

    public required Action<GpuBuffer<TInput>[], GpuBuffer<TOutput>> Ours { get; init; }
    public required Func<Accelerator, IlgpuLaunch> LoadIlgpu { get; init; }

    /// <summary>Launches the same kernel with FastMath.</summary>
    public Action<GpuBuffer<TInput>[], GpuBuffer<TOutput>>? Fast { get; init; }

    /// <summary>The same kernel in nvidia.cu.</summary>
    public Nvidia.Work? Cuda { get; init; }

    /// <summary>Whether a result is near enough to the CLR's, where fused or approximate arithmetic made it.</summary>
    public required Func<TOutput, TOutput, bool> Near { get; init; }

    /// <summary>Whether our results must equal the CLR's bit for bit.</summary>
    public bool Exact { get; init; } = true;

    /// <summary>The share of inexact results that may be far off, in a computation that magnifies rounding.</summary>
    public double Outliers { get; init; }

    int Count => Height * Width;

    public Result Compare(Machine machine) => Compare(machine.Ours, machine.Ilgpu, Peer.Name);

    public Result Compare(GpuDevice gpu, Accelerator? ilgpu, string rival)
    {
        double ours = TimeOurs(gpu, Ours, Exact);
        double? fast = Fast is null ? null : TimeOurs(gpu, Fast, exact: false);
        if (ilgpu is null)
        {
            TOutput[] output = NewOutput();
            double onClr = Clock.Median(() => Parallel.For(0, Count, i => OnClr(i, Inputs, output)));
            return new(ours, "Parallel.For", onClr) { FastMath = fast };
        }
        (double theirs, Index2D group) = TimeIlgpu(ilgpu);
        double? cuda = Cuda is Nvidia.Work work
            ? Nvidia.Kernel(work, Width, Inputs, NewOutput(), WholeGroups(ilgpu),
                output => IsRight(output, exact: false))
            : null;
        return new(ours, rival, theirs, $"its best group: {group.X}x{group.Y}") { FastMath = fast, Cuda = cuda };
    }

    double TimeOurs(GpuDevice gpu, Action<GpuBuffer<TInput>[], GpuBuffer<TOutput>> launch, bool exact)
    {
        GpuBuffer<TInput>[] inputs = [.. Inputs.Select(input => gpu.Upload<TInput>(input))];
        using GpuBuffer<TOutput> output = gpu.Upload<TOutput>(NewOutput());
        try
        {
            launch(inputs, output);
            Data.Verify(IsRight(output.ToArray(), exact), "cil2spv");
            return Clock.Kernel(() => launch(inputs, output), gpu.Synchronize);
        }
        finally
        {
            foreach (GpuBuffer<TInput> input in inputs) input.Dispose();
        }
    }

    (double Time, Index2D Group) TimeIlgpu(Accelerator accelerator)
    {
        IlgpuLaunch kernel = LoadIlgpu(accelerator);
        var inputs = Inputs.Select(input => accelerator.Allocate1D(input)).ToList();
        ArrayView<TInput>[] views = [.. inputs.Select(input => input.View.BaseView)];
        using var output = accelerator.Allocate1D<TOutput>(Count);
        try
        {
            (double time, Index2D best) =
                Groups.TimeBest(WholeGroups(accelerator), Launch, accelerator.Synchronize, Clock.Briefly);
            output.CopyFromCPU(NewOutput());
            Launch(best);
            Data.Verify(IsRight(output.GetAsArray1D(), exact: false), Peer.Name);
            return (time, best);
        }
        finally
        {
            inputs.ForEach(input => input.Dispose());
        }

        void Launch(Index2D group) =>
            kernel((new Index2D(Width / group.X, Height / group.Y), group), views, output.View);
    }

    IEnumerable<Index2D> WholeGroups(Accelerator accelerator) => Groups.For(Height)
        .Where(group => Width % group.X == 0 && Height % group.Y == 0)
        .Where(group => group.Size <= accelerator.MaxNumThreadsPerGroup)
        .DefaultIfEmpty(new Index2D(1, 1));

    TOutput[] NewOutput() => Initial is null ? new TOutput[Count] : [.. Initial];

    bool IsRight(TOutput[] actual, bool exact)
    {
        TOutput[] expected = NewOutput();
        int[] items = [.. Data.Samples(Count).Distinct()];
        Parallel.ForEach(items, i => OnClr(i, Inputs, expected));
        int wrong = items.Count(i => exact ? !expected[i].Equals(actual[i]) : !Near(expected[i], actual[i]));
        return wrong <= (exact ? 0 : Outliers * items.Length);
    }
}
