namespace Bench.Rows;

/// <summary>What the convenience of Gpu.For costs: against a generated launcher, and on the CPU device.</summary>
static class Closures
{
    const int Queue = 1000;

    public static IEnumerable<Row> Rows(Machine machine) =>
    [
        new("Gpu.For over five captures, queued", () => CompareWithLauncher(machine.Ours)),
        new("Gpu.Cpu, 2^22 short work items", () => CompareWithParallelFor(1 << 22, steps: 1)),
        new("Gpu.Cpu, 2^14 long work items", () => CompareWithParallelFor(1 << 14, steps: 1000)),
    ];

    [GpuKernel]
    public static void Blend(int i, float p, float q, ReadOnlySpan<float> a, ReadOnlySpan<float> b, Span<float> c) =>
        c[i] = p * a[i] + q * b[i];

    static void BlendWithFor(GpuDevice gpu, float p, float q, GpuBuffer<float> a, GpuBuffer<float> b,
        GpuBuffer<float> c) =>
        gpu.For(0, 1, i => c[i] = p * a[i] + q * b[i]);

    static Result CompareWithLauncher(GpuDevice gpu)
    {
        using GpuBuffer<float> a = gpu.Upload<float>([2]), b = gpu.Upload<float>([3]), c = gpu.Allocate<float>(1);
        (double closure, long closureBytes) = Time("Gpu.For", () => BlendWithFor(gpu, 5, 7, a, b, c));
        (double launcher, long launcherBytes) = Time("the launcher", () => gpu.Blend(1, 5, 7, a, b, c));
        return new(closure, "generated launcher", launcher,
            $"{(closure - launcher) * 1e6:+0.00;-0.00} us; allocates {closureBytes} B against {launcherBytes} B");

        (double Seconds, long Bytes) Time(string who, Action launch)
        {
            c.CopyFrom([0f]);
            double seconds = Clock.Queued(Queue, launch, gpu.Synchronize);
            long before = GC.GetAllocatedBytesForCurrentThread();
            for (int i = 0; i < Queue; i++) launch();
            long bytes = (GC.GetAllocatedBytesForCurrentThread() - before + Queue - 1) / Queue;
            Data.Verify(c.ToArray() is [31], who);
            return (seconds, bytes);
        }
    }

    static Result CompareWithParallelFor(int n, int steps)
    {
        float[] seeds = Data.Noise(n, 1), ours = new float[n], theirs = new float[n];
        double cpu = Clock.Median(() => Gpu.Cpu.For(0, n, i => ours[i] = Logistic(seeds[i], steps)));
        double parallel = Clock.Median(() => Parallel.For(0, n, i => theirs[i] = Logistic(seeds[i], steps)));
        Data.Verify(ours.SequenceEqual(theirs), "Gpu.Cpu");
        return new(cpu, "Parallel.For", parallel);
    }

    static float Logistic(float x, int steps)
    {
        for (int step = 0; step < steps; step++) x = 3.9f * x * (1 - x);
        return x;
    }
}
