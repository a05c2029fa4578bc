// Times a piece of work, and prints the time.
using System.Diagnostics;

static class Clock
{
    public static void Time(string label, Action work)
    {
        long start = Stopwatch.GetTimestamp();
        work();
        Console.WriteLine($"{Stopwatch.GetElapsedTime(start).TotalMilliseconds,9:F1} ms  {label}");
    }
}
