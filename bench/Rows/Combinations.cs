using System.Diagnostics;
using System.Numerics;

namespace Bench.Rows;

/// <summary>
/// The GPU and the CPU together, against the faster of the two. The three take turns from the combination's sixth call
/// on. Times are means, since a median would hide what the combination spends on trials.
/// </summary>
static class Combinations
{
    const int SettlingCalls = 5, Turns = 24, FewestCalls = 4;
    const double TurnSeconds = 0.015;

    // Until the JIT has optimised the kernel, the CPU's speed is not its own.
    const double JitSeconds = 0.2;

    // A member that is this many times slower than the other sits out the later turns.
    const double Hopeless = 30;

    static bool isLibraryWarm;

    public static IEnumerable<Row> Rows(Machine machine)
    {
        int large = machine.Size(24, 18), middle = machine.Size(20, 14);
        (int Power, int Steps)[] iterations = [(8, 1), (12, 1), (16, 1), (large, 1), (large, 8), (middle, 200)];
        foreach ((int power, int steps) in iterations)
            yield return Row($"2^{power} items of {steps} steps", () => Iteration([1 << power], steps));
        yield return Row($"sizes from 2^6 to 2^{middle}", () => Iteration(Spread(6, middle), steps: 4));
        yield return Row($"a new kernel, 2^{middle} sums", () => Sums<int>(1 << middle));
        yield return Row($"a new kernel, 2^{large + 2} sums", () => Sums<uint>(4 << large));
        yield return Row($"a histogram of 2^{middle}", () => Histogram(1 << middle));
        yield return Row($"2^{middle - 2} written objects", () => Particles(1 << (middle - 2)));

        Row Row(string name, Func<Work> make) => new($"Everything, {name}", () => Compare(machine.Ours, make()));
    }

    /// <summary>One call, which may be several launches, and a check of all calls so far.</summary>
    sealed record Work(Action<GpuDevice> Call, Func<int, bool> IsRightAfter);

    readonly record struct Tally(double Seconds, int Calls)
    {
        public double Mean => Seconds / Calls;

        public static Tally operator +(Tally a, Tally b) => new(a.Seconds + b.Seconds, a.Calls + b.Calls);
    }

    static Result Compare(GpuDevice gpu, Work work)
    {
        GpuDevice[] devices = [Gpu.Combine(gpu, Gpu.Cpu), gpu, Gpu.Cpu];
        int calls = 0;
        WarmUpLibrary(devices[0]);
        Clock.Median(() => Call(Gpu.Cpu), JitSeconds);
        foreach (GpuDevice device in devices)
            for (int call = 0; call < SettlingCalls; call++) Call(device);

        Tally[] totals = new Tally[devices.Length];
        for (int turn = 0; turn < Turns; turn++)
        {
            // Each side follows each of the others equally often.
            foreach (int side in (int[])[turn % 2, 1 - turn % 2, 2])
            {
                if (turn == 0 || side == 0 || totals[side].Mean < Hopeless * totals[3 - side].Mean)
                    totals[side] += TakeTurn(devices[side]);
            }
        }
        Data.Verify(work.IsRightAfter(calls), devices[0].Name);

        int best = totals[1].Mean < totals[2].Mean ? 1 : 2;
        return new(totals[0].Mean, best == 1 ? "the GPU alone" : "Gpu.Cpu alone", totals[best].Mean,
            $"the other member {Table.Format(totals[3 - best].Mean)}");

        void Call(GpuDevice device)
        {
            work.Call(device);
            calls++;
        }

        // The first call wakes threads and fills caches after the other device's turn, and is not timed.
        Tally TakeTurn(GpuDevice device)
        {
            Call(device);
            long start = Stopwatch.GetTimestamp();
            int count = 0;
            for (; count < FewestCalls || Stopwatch.GetElapsedTime(start).TotalSeconds < TurnSeconds; count++)
                Call(device);
            return new(Stopwatch.GetElapsedTime(start).TotalSeconds, count);
        }
    }

    static void WarmUpLibrary(GpuDevice combination)
    {
        int[] cells = new int[16];
        if (!isLibraryWarm) Clock.Median(() => combination.For(0, cells.Length, i => cells[i] = i));
        isLibraryWarm = true;
    }

    static int[] Spread(int lowestPower, int highestPower) =>
        [.. Data.Noise(32, 2, lowestPower, highestPower).Select(power => (int)MathF.Pow(2, power))];

    static Work Iteration(int[] sizes, int steps)
    {
        float[] seeds = Data.Noise(sizes.Max(), 1), results = new float[seeds.Length];
        return new(Call, _ => Data.Samples(seeds.Length).All(i => results[i] == Iterate(seeds[i], steps)));

        void Call(GpuDevice device)
        {
            foreach (int size in sizes) device.For(0, size, i => results[i] = Iterate(seeds[i], steps));
        }
    }

    // Each type gives a kernel of which the combination knows nothing yet.
    static Work Sums<T>(int n) where T : unmanaged, IBinaryInteger<T>
    {
        T[] terms = new T[n], sums = new T[n];
        for (int i = 0; i < n; i++) terms[i] = T.CreateTruncating(i);
        return new(device => device.For(0, n, i => sums[i] = terms[i] + terms[i]),
            _ => Data.Samples(n).All(i => sums[i] == T.CreateTruncating(2 * i)));
    }

    static Work Histogram(int n)
    {
        int[] keys = [.. Data.Noise(n, 1, 0, 255).Select(key => (int)key)], counts = new int[256];
        return new(device => device.For(0, n, i => Interlocked.Increment(ref counts[keys[i]])),
            calls => counts.Sum(count => (long)count) == (long)calls * n);
    }

    static Work Particles(int n)
    {
        Particle[] particles = [.. Enumerable.Range(0, n).Select(_ => new Particle())];
        return new(device => device.For(0, n, i => particles[i].Position += particles[i].Speed),
            calls => particles.All(particle => particle.Position == 2 * calls));
    }

    static float Iterate(float x, int steps)
    {
        for (int step = 0; step < steps; step++) x = x * 0.75f + 0.5f;
        return x;
    }

    sealed class Particle
    {
        public int Position, Speed = 2;
    }
}
