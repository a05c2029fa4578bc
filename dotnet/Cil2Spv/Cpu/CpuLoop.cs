using System.Diagnostics;
using System.Diagnostics.CodeAnalysis;
using System.Runtime.ExceptionServices;
using Cil2Spv.Kernels;
using Cil2Spv.Launching;
using Cil2Spv.Memory;
using Cil2Spv.Modules;

namespace Cil2Spv.Cpu;

/// <summary>
/// One launch on the CLR. The calling thread and helpers from the pool claim chunks of work items in rising order, so
/// when an item fails every lower one is already claimed, and the lowest failure is known once those chunks end. In a
/// kernel that uses <see cref="Workgroup"/>, they claim and count whole groups instead. The time that the kernel's
/// last launch took tells how many helpers are worth waking.
/// </summary>
[SuppressMessage("Design", "CA1031", Justification = "A work item's exception is rethrown on the calling thread.")]
internal sealed unsafe class CpuLoop
{
    private const int SpinsBeforeSleep = 40;
    private const int MostGroupThreads = 4096;

    // Less work than this does not pay for waking a thread, or for claiming a chunk.
    private const double SecondsPerThread = 25e-6, SecondsPerChunk = 2e-6;

    private readonly Launch launch;
    private readonly KernelMethod kernel;
    private readonly Grid grid;
    private readonly GroupShape? shape;
    private readonly Pace? pace;
    private readonly long itemCount;
    private readonly int threadCount;

    private ChunkDealer dealer;
    private int workers, helpersCalled;
    private long failedClaim = long.MaxValue, failedItem;
    private Exception? failure, watchFailure;

    // The calling thread's own.
    private long startedAt, itemsRun;
    private double elapsedSeconds;

    public CpuLoop(in Launch launch, KernelMethod kernel, GroupShape? shape, int threadCount, Pace? pace)
    {
        (this.launch, this.kernel, this.shape, this.pace) = (launch, kernel, shape, pace);
        grid = launch.Share;
        itemCount = grid.ItemCount / (shape?.Size ?? 1);
        threadCount = Math.Clamp(MostGroupThreads / (shape?.Size ?? 1), 1, threadCount);
        this.threadCount = (int)Math.Min(threadCount, itemCount);
        dealer = new ChunkDealer(itemCount, this.threadCount, pace is { IsWary: true });
    }

    /// <summary>Returns how many values of the first index it has run: all, unless it missed its pace.</summary>
    public long Run()
    {
        double itemsPerSecond = kernel.CpuItemsPerSecond;
        dealer.SetSmallestChunk(itemsPerSecond * SecondsPerChunk);
        CallHelpers((int)Math.Min(itemCount / itemsPerSecond / SecondsPerThread, threadCount) - 1);
        startedAt = Stopwatch.GetTimestamp();
        Work(isCaller: true);
        WaitForHelpers();
        if (failure is not null)
        {
            ThrowFailure(failure);
        }

        if (watchFailure is not null)
        {
            ExceptionDispatchInfo.Throw(watchFailure);
        }

        if (itemsRun > 0)
        {
            kernel.CpuItemsPerSecond = itemsRun / Math.Max(elapsedSeconds, 1e-9);
        }

        return dealer.Dealt == itemCount ? grid.OuterCount : dealer.Dealt / (itemCount / grid.OuterCount);
    }

    private void CallHelpers(int count)
    {
        for (; helpersCalled < count; helpersCalled++)
        {
            ThreadPool.QueueUserWorkItem(static loop => loop.Work(isCaller: false), this, preferLocal: false);
        }
    }

    private void Work(bool isCaller)
    {
        // A helper that starts after the launch has ended finds nothing to claim, and never touches the caller's stack.
        Interlocked.Increment(ref workers);
        GroupTeam? team = null;
        try
        {
            while (dealer.TryDeal(out long start, out long count))
            {
                launch.Watch?.Cancel.ThrowIfCancellationRequested();
                if (shape is null)
                {
                    RunChunk(start, count);
                }
                else
                {
                    RunGroups(team ??= new GroupTeam(shape, RunMember), start, count);
                }

                launch.Watch?.Advance(count * (shape?.Size ?? 1));
                if (isCaller)
                {
                    Steer(count);
                }
            }
        }
        catch (Exception error)
        {
            watchFailure = error;
            dealer.Stop();
        }
        finally
        {
            team?.Dispose();
        }

        if (Interlocked.Decrement(ref workers) == 0 && !isCaller)
        {
            lock (this)
            {
                Monitor.Pulse(this);
            }
        }
    }

    // The items may cost more than they did in the kernel's last launch.
    private void Steer(long finished)
    {
        itemsRun += finished;
        elapsedSeconds = (double)(Stopwatch.GetTimestamp() - startedAt) / Stopwatch.Frequency;
        long dealt = dealer.Dealt;
        if (elapsedSeconds > SecondsPerThread)
        {
            double itemsPerSecond = itemsRun / elapsedSeconds;
            dealer.SetSmallestChunk(itemsPerSecond * SecondsPerChunk);
            CallHelpers((int)Math.Min((itemCount - dealt) / itemsPerSecond / SecondsPerThread, threadCount) - 1);
        }

        if (pace?.IsMissed(elapsedSeconds, (double)dealt / itemCount) == true)
        {
            dealer.StopAtMultipleOf(itemCount / grid.OuterCount * grid.CutStep);
        }
    }

    private void RunChunk(long item, long count)
    {
        while (count > 0)
        {
            (long z, long y, long start) = grid.IndicesOf(item);
            long length = Math.Min(count, grid.CountX - (start - grid.FirstX)),
                current = start;
            try
            {
                RunRow(z, y, start, start + length, ref current);
            }
            catch (Exception error)
            {
                RecordFailure(item + (current - start), item + (current - start), error);
                return;
            }

            item += length;
            count -= length;
        }
    }

    private void RunGroups(GroupTeam team, long first, long count)
    {
        long before = team.Shape.CountGroupsBefore(launch);
        for (long group = first; group < first + count; group++)
        {
            if (team.Run(group, before + group) is var (member, error))
            {
                RecordFailure(group, team.Shape.Locate(grid, group, member), error);
                return;
            }
        }
    }

    private void RunMember(long group, int local)
    {
        (long z, long y, long x) = grid.IndicesOf(shape!.Locate(grid, group, local));
        RunRow(z, y, x, x + 1, ref x);
    }

    private void RunRow(long z, long y, long start, long stop, ref long current)
    {
        // Delegates are contravariant only in reference types, so these tests are exact.
        switch (launch.Body)
        {
            case null:
                launch.RunCall(launch.Call, z, y, start, stop, ref current);
                break;
            case Action<int> body:
                for (long x = start; x < stop; x++)
                {
                    current = x;
                    body((int)x);
                }

                break;
            case Action<long> body:
                for (long x = start; x < stop; x++)
                {
                    current = x;
                    body(x);
                }

                break;
            case Action<int, int> body:
                for (long x = start; x < stop; x++)
                {
                    current = x;
                    body((int)y, (int)x);
                }

                break;
            case Action<int, int, int> body:
                for (long x = start; x < stop; x++)
                {
                    current = x;
                    body((int)z, (int)y, (int)x);
                }

                break;
        }
    }

    private void RecordFailure(long claim, long item, Exception error)
    {
        dealer.Stop();
        lock (this)
        {
            if (claim < failedClaim)
            {
                (failedClaim, failedItem, failure) = (claim, item, error);
            }
        }
    }

    private void WaitForHelpers()
    {
        var spinner = default(SpinWait);
        while (Volatile.Read(ref workers) != 0 && spinner.Count < SpinsBeforeSleep)
        {
            spinner.SpinOnce(sleep1Threshold: -1);
        }

        lock (this)
        {
            while (Volatile.Read(ref workers) != 0)
            {
                Monitor.Wait(this);
            }
        }
    }

    private void ThrowFailure(Exception error)
    {
        if (error is InvalidOperationException && error.Data.Contains(BufferView.DeviceMemoryMark))
        {
            throw new ArgumentException(
                "A launch on the CPU uses a buffer of a Vulkan device. Copy it with CopyTo.",
                error);
        }

        (long z, long y, long x) = grid.IndicesOf(failedItem);
        KernelFaults.Annotate(error, kernel.Name, KernelFaults.DescribeItem(grid.Rank, z, y, x));
        ExceptionDispatchInfo.Throw(error);
    }
}
