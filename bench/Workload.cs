using ILGPU;
using ILGPU.Runtime;
using ILGPU.Runtime.Cuda;

namespace Bench;

/// <summary>
/// A kernel that reads buffers on the device and writes one element for each work item. Both sides are timed, and
/// checked at sampled work items against the kernel's C# on the CLR.
/// </summary>
sealed class Workload<TInput, TOutput> where TInput : unmanaged where TOutput : unmanaged
{
    public delegate void IlgpuLaunch(KernelConfig groups, ArrayView<TInput>[] inputs, ArrayView<TOutput> output);

    static readonly Index2D[] LineGroups =
        [new(32, 1), new(64, 1), new(128, 1), new(256, 1), new(512, 1), new(1024, 1)];
    static readonly Index2D[] TileGroups = [new(8, 8), new(16, 16), new(32, 4), new(32, 8), new(32, 32), new(64, 4)];

    public int Height { get; init; } = 1;
    public required int Width { get; init; }
    public required TInput[][] Inputs { get; init; }

    /// <summary>What the output holds before a launch; zeros if null.</summary>
    public TOutput[]? Initial { get; init; }

    /// <summary>Runs one work item, numbered row by row, on the CLR.</summary>
    public required Action<int, TInput[][], TOutput[]> OnClr { get; init; }

    public required Action<GpuBuffer<TInput>[], GpuBuffer<TOutput>> Ours { get; init; }
    public required Func<Accelerator, IlgpuLaunch> LoadIlgpu { get; init; }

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
        double ours = TimeOurs(gpu);
        if (ilgpu is null)
        {
            TOutput[] output = NewOutput();
            return new(ours, "Parallel.For", Clock.Median(() => Parallel.For(0, Count, i => OnClr(i, Inputs, output))));
        }
        (double theirs, Index2D group) = TimeIlgpu(ilgpu);
        return new(ours, rival, theirs, $"its best group: {group.X}x{group.Y}");
    }

    double TimeOurs(GpuDevice gpu)
    {
        GpuBuffer<TInput>[] inputs = [.. Inputs.Select(input => gpu.Upload<TInput>(input))];
        using GpuBuffer<TOutput> output = gpu.Upload<TOutput>(NewOutput());
        try
        {
            Ours(inputs, output);
            Verify(output.ToArray(), Exact, "cil2spv");
            return Clock.Kernel(() => Ours(inputs, output), gpu.Synchronize);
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
            Index2D best = Groups(accelerator).MinBy(TryGroup);
            output.CopyFromCPU(NewOutput());
            Launch(best);
            Verify(output.GetAsArray1D(), exact: false, Peer.Name);
            return (Clock.Kernel(() => Launch(best), accelerator.Synchronize), best);
        }
        finally
        {
            inputs.ForEach(input => input.Dispose());
        }

        void Launch(Index2D group) =>
            kernel((new Index2D(Width / group.X, Height / group.Y), group), views, output.View);

        double TryGroup(Index2D group)
        {
            try { return Clock.Kernel(() => Launch(group), accelerator.Synchronize, seconds: 0.02); }
            catch (CudaException) { return double.PositiveInfinity; } // too many registers for a group this large
        }
    }

    IEnumerable<Index2D> Groups(Accelerator accelerator) =>
        (Height == 1 ? LineGroups : [.. LineGroups, .. TileGroups])
            .Where(group => Width % group.X == 0 && Height % group.Y == 0)
            .Where(group => group.Size <= accelerator.MaxNumThreadsPerGroup)
            .DefaultIfEmpty(new Index2D(1, 1));

    TOutput[] NewOutput() => Initial is null ? new TOutput[Count] : [.. Initial];

    void Verify(TOutput[] actual, bool exact, string who)
    {
        TOutput[] expected = NewOutput();
        int[] items = [.. Data.Samples(Count).Distinct()];
        Parallel.ForEach(items, i => OnClr(i, Inputs, expected));
        int wrong = items.Count(i => exact ? !expected[i].Equals(actual[i]) : !Near(expected[i], actual[i]));
        Data.Verify(wrong <= (exact ? 0 : Outliers * items.Length), who);
    }
}
