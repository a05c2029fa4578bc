using System.Diagnostics;

namespace Bench;

/// <summary>Times work by the host's clock. All results are medians, in seconds.</summary>
static class Clock
{
    /// <summary>Long enough for the JIT to optimise a hot path and for a GPU to raise its clock.</summary>
    const double Patience = 0.35;

    /// <summary>Enough where the GPU is already warm and the host does little.</summary>
    public const double Briefly = 0.1;

    /// <summary>
    /// Repeats the work for <paramref name="seconds"/> to warm up, and as long again to measure. What
    /// <paramref name="prepare"/> does before each run is not timed.
    /// </summary>
    public static double Median(Action work, double seconds = Patience, Action? prepare = null)
    {
        Sample(work, prepare, seconds, atLeast: 1);
        return Median(Sample(work, prepare, seconds, atLeast: seconds < Briefly ? 1 : 5));
    }

    public static double Median(IEnumerable<double> samples)
    {
        double[] sorted = [.. samples.Order()];
        return sorted[sorted.Length / 2];
    }

    /// <summary>Times two works in turns, so that a drift in the machine's speed affects both alike.</summary>
    public static (double First, double Second) InTurns(Action first, Action second)
    {
        const int Turns = 16;
        Sample(first + second, null, Patience, atLeast: 1);
        List<double> ofFirst = [], ofSecond = [];
        for (int turn = 0; turn < Turns; turn++)
        {
            ofFirst.AddRange(Sample(first, null, Patience / Turns, atLeast: 1));
            ofSecond.AddRange(Sample(second, null, Patience / Turns, atLeast: 1));
        }
        return (Median(ofFirst), Median(ofSecond));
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

    static List<double> Sample(Action work, Action? prepare, double seconds, int atLeast)
    {
        List<double> samples = [];
        long first = Stopwatch.GetTimestamp();
        while (samples.Count < atLeast || Stopwatch.GetElapsedTime(first).TotalSeconds < seconds)
        {
            prepare?.Invoke();
            long start = Stopwatch.GetTimestamp();
            work();
            samples.Add((double)(Stopwatch.GetTimestamp() - start) / Stopwatch.Frequency);
        }
        return samples;
    }
}
