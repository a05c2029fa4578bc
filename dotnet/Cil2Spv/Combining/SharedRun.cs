using System.Diagnostics;
using System.Diagnostics.CodeAnalysis;
using System.Runtime.ExceptionServices;
using Cil2Spv.Launching;

namespace Cil2Spv.Combining;

/// <summary>
/// One launch on several devices at once, cut into parts along its first index. Member n starts with part n. Where
/// there are more parts than members, each then takes more and more at a time, so a slow one holds nobody up.
/// <paramref name="runOn"/> returns how much of a part's time was set-up, which the parts' times leave out.
/// </summary>
internal sealed class SharedRun(Launch launch, int memberCount, long[] ends, Func<int, Launch, double> runOn)
{
    private const int Growth = 3;

    private readonly Lock gate = new();
    private readonly bool[] hasStarted = new bool[memberCount];
    private readonly int[] finishedBy = new int[memberCount];
    private readonly double[] setups = new double[memberCount];
    private int nextPart = memberCount, failedPart = int.MaxValue;
    private Exception? failure;

    /// <summary>By member, the part that it started with. Its time includes the wait for a thread.</summary>
    public Stint[] FirstParts { get; } = new Stint[memberCount];

    /// <summary>By member, the longest run of further parts that it took; empty if there was none.</summary>
    public Stint[] LaterParts { get; } = new Stint[memberCount];

    /// <summary>The longest time that a member spent on set-up.</summary>
    public double SetupSeconds => setups.Max();

    /// <summary>Runs the member <paramref name="local"/> on this thread, and the others on their workers.</summary>
    public void Run(Worker[] workers, int local)
    {
        long start = Stopwatch.GetTimestamp();
        Task?[] others =
        [
            .. workers.Select((worker, member) => member == local ? null : TryStart(worker, member, start)),
        ];
        TryWork(local, start);
        for (int member = 0; member < workers.Length; member++)
        {
            // A worker may be busy with another launch, even with one whose progress handler has made this call.
            if (!TryWork(member, start))
            {
                others[member]?.Wait();
            }
        }

        if (failure is not null)
        {
            ExceptionDispatchInfo.Throw(failure);
        }
    }

    // Run must not end while other members use the launcher's stack. Without a thread, it does this one's work itself.
    private Task? TryStart(Worker worker, int member, long start)
    {
        try
        {
            return worker.Run(() => TryWork(member, start));
        }
        catch (OutOfMemoryException)
        {
            return null;
        }
    }

    [SuppressMessage("Design", "CA1031", Justification = "Run rethrows the exception of the lowest part.")]
    private bool TryWork(int member, long start)
    {
        if (Interlocked.Exchange(ref hasStarted[member], true))
        {
            return false;
        }

        for (int part = member, count = 1; count > 0; count = Claim(member, count, out part))
        {
            Launch share = launch;
            share.ShareStart = part == 0 ? 0 : ends[part - 1];
            share.ShareCount = ends[part + count - 1] - share.ShareStart;
            double setup = 0;
            try
            {
                setup = runOn(member, share);
            }
            catch (Exception error)
            {
                Fail(part, error);
            }

            Stint run = new Stint(share.Share.ItemCount, Stopwatch.GetElapsedTime(start).TotalSeconds).Without(setup);
            setups[member] += setup;
            ref Stint kept = ref part == member ? ref FirstParts[member] : ref LaterParts[member];
            kept = run.Items >= kept.Items ? run : kept;
            start = Stopwatch.GetTimestamp();
        }

        return true;
    }

    // A member takes no greater fraction of what is left than it has had of what is done, so that all end together.
    private int Claim(int member, int justFinished, out int part)
    {
        lock (gate)
        {
            finishedBy[member] += justFinished;
            part = nextPart;
            int fair = (int)Math.Ceiling((double)(ends.Length - part) * finishedBy[member] / finishedBy.Sum()),
                count = failure is null ? Math.Min(Growth * justFinished, fair) : 0;
            nextPart += count;
            return count;
        }
    }

    private void Fail(int part, Exception error)
    {
        lock (gate)
        {
            if (part < failedPart)
            {
                (failedPart, failure) = (part, error);
            }
        }
    }
}
