using System.Diagnostics;
using System.Diagnostics.CodeAnalysis;
using System.Runtime.ExceptionServices;
using Cil2Spv.Launching;

namespace Cil2Spv.Combining;

/// <summary>
/// One launch on several devices at once, cut into parts along its first index. Member n starts with part n. Where
/// there are more parts than members, each then takes twice as many as it last did, so a slow one holds nobody up.
/// </summary>
internal sealed class SharedRun(Launch launch, GpuDevice[] members, long[] ends)
{
    private readonly Lock gate = new();
    private readonly (long Items, double Seconds)[] latest = new (long, double)[members.Length];
    private int nextPart = members.Length, failedPart = int.MaxValue;
    private Exception? failure;

    /// <summary>The size and the time of the last share that a member ran.</summary>
    public (long Items, double Seconds) LatestOf(int member) => latest[member];

    /// <summary>Runs the member <paramref name="local"/> on this thread, and the others on their workers.</summary>
    public void Run(Worker[] workers, int local)
    {
        long start = Stopwatch.GetTimestamp();
        List<Task> others = [];
        for (int member = 0; member < members.Length; member++)
        {
            int remote = member;
            if (remote != local)
            {
                others.Add(workers[remote].Run(() => Work(remote, start)));
            }
        }

        Work(local, start);
        Task.WaitAll(others);
        if (failure is not null)
        {
            ExceptionDispatchInfo.Throw(failure);
        }
    }

    [SuppressMessage("Design", "CA1031", Justification = "Run rethrows the exception of the lowest part.")]
    private void Work(int member, long start)
    {
        for (int part = member, count = 1; count > 0; count = Claim(2 * count, out part))
        {
            Launch share = launch;
            share.ShareStart = part == 0 ? 0 : ends[part - 1];
            share.ShareCount = ends[part + count - 1] - share.ShareStart;
            try
            {
                members[member].Run(share);
            }
            catch (Exception error)
            {
                Fail(part, error);
            }

            latest[member] = (share.Share.ItemCount, Stopwatch.GetElapsedTime(start).TotalSeconds);
            start = Stopwatch.GetTimestamp();
        }
    }

    private int Claim(int wanted, out int part)
    {
        lock (gate)
        {
            part = nextPart;
            int count = failure is null ? Math.Min(wanted, ends.Length - part) : 0;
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
