using System.Diagnostics;

namespace Bench.Rows;

/// <summary>The GPU and the CPU together, against the faster of the two.</summary>
static class Combinations
{
    const int SettlingCalls = 5, TimedCalls = 25;

    public static IEnumerable<Row> Rows(Machine machine)
    {
        foreach ((int power, int steps) in ((int, int)[])[(12, 1), (machine.Size(24, 18), 1), (machine.Size(20, 14), 200)])
            yield return new($"Everything, 2^{power} items of {steps} steps", () => Compare(machine, 1 << power, steps));
    }

    static Result Compare(Machine machine, int n, int steps)
    {
        float[] seeds = Data.Noise(n, 1), results = new float[n];
        float[] expected = [.. seeds.AsParallel().AsOrdered().Select(seed => Iterate(seed, steps))];
        double gpu = Time(machine.Ours), cpu = Time(Gpu.Cpu), both = Time(Gpu.Combine(machine.Ours, Gpu.Cpu));
        return new(both, gpu < cpu ? "the GPU alone" : "Gpu.Cpu alone", Math.Min(gpu, cpu), "calls 6 to 30");

        double Time(GpuDevice device)
        {
            Array.Clear(results);
            double[] seconds = new double[SettlingCalls + TimedCalls];
            for (int call = 0; call < seconds.Length; call++)
            {
                long start = Stopwatch.GetTimestamp();
                device.For(0, n, i => results[i] = Iterate(seeds[i], steps));
                seconds[call] = (double)(Stopwatch.GetTimestamp() - start) / Stopwatch.Frequency;
            }
            Data.Verify(results.AsSpan().SequenceEqual(expected), device.Name);
            return Clock.Median(seconds[SettlingCalls..]);
        }
    }

    static float Iterate(float x, int steps)
    {
        for (int step = 0; step < steps; step++) x = x * 0.75f + 0.5f;
        return x;
    }
}
