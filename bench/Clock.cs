using System.Diagnostics;

namespace Bench;

/// <summary>Times work by the host's clock. All results are medians, in seconds.</summary>
static class Clock
{
    /// <summary>Long enough for the JIT to optimise a hot path and for a GPU to raise its clock.</summary>
    const double Patience = 0.35;

    /// <summary>Repeats the work for <paramref name="seconds"/> to warm up, and as long again to measure.</summary>
    public static double Median(Action work, double seconds = Patience)
    {
        Sample(work, seconds, atLeast: 1);
        return Median(Sample(work, seconds, atLeast: seconds < Patience ? 1 : 5));
    }

    public static double Median(IEnumerable<double> samples)
    {
        double[] sorted = [.. samples.Order()];
        return sorted[sorted.Length / 2];
    }

    /// <summary>The time of one launch among <paramref name="count"/> that are queued and then waited for.</summary>
    public static double Queued(int count, Action launch, Action wait, double seconds = Patience) =>
        Median(() =>
        {
            for (int i = 0; i < count; i++) launch();
            wait();
        }, seconds) / count;

    /// <summary>The time of a kernel. Short ones are queued 5 ms at a time: the wait has a row of its own.</summary>
    public static double Kernel(Action launch, Action wait, double seconds = Patience)
    {
        double once = Queued(1, launch, wait, seconds: 0);
        return Queued((int)Math.Clamp(5e-3 / once, 1, 32), launch, wait, seconds);
    }

    static List<double> Sample(Action work, double seconds, int atLeast)
    {
        List<double> samples = [];
        long first = Stopwatch.GetTimestamp();
        while (samples.Count < atLeast || Stopwatch.GetElapsedTime(first).TotalSeconds < seconds)
        {
            long start = Stopwatch.GetTimestamp();
            work();
            samples.Add((double)(Stopwatch.GetTimestamp() - start) / Stopwatch.Frequency);
        }
        return samples;
    }
}
