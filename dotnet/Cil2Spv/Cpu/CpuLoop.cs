using System.Diagnostics.CodeAnalysis;
using System.Runtime.ExceptionServices;
using Cil2Spv.CompilerServices;
using Cil2Spv.Launching;

namespace Cil2Spv.Cpu;

/// <summary>
/// One launch on the CLR. The calling thread and helpers from the pool claim chunks of work items in rising order, so
/// when an item fails every lower one is already claimed, and the lowest failure is known once those chunks end. In a
/// kernel that uses <see cref="Workgroup"/>, they claim and count whole groups instead.
/// </summary>
[SuppressMessage("Design", "CA1031", Justification = "A work item's exception is rethrown on the calling thread.")]
internal sealed unsafe class CpuLoop
{
    private const long LargestChunk = 1 << 16;
    private const int ChunksPerThread = 16;
    private const int SpinsBeforeSleep = 40;
    private const int MostGroupThreads = 4096;

    private readonly Launch launch;
    private readonly Grid grid;
    private readonly GroupShape? shape;
    private readonly long itemCount, chunkSize;
    private readonly int threadCount;

    private long claimed;
    private int workers;
    private volatile bool stopped;
    private long failedClaim = long.MaxValue, failedItem;
    private Exception? failure, watchFailure;

    public CpuLoop(in Launch launch, int threadCount)
    {
        this.launch = launch;
        grid = launch.Share;
        shape = GroupShape.Of(launch);
        itemCount = grid.ItemCount / (shape?.Size ?? 1);
        threadCount = Math.Clamp(MostGroupThreads / (shape?.Size ?? 1), 1, threadCount);
        this.threadCount = (int)Math.Min(threadCount, itemCount);
        chunkSize = Math.Clamp(itemCount / threadCount / ChunksPerThread, 1, LargestChunk);
    }

    public void Run()
    {
        for (int helper = 1; helper < threadCount; helper++)
        {
            ThreadPool.QueueUserWorkItem(static loop => loop.Work(), this, preferLocal: false);
        }

        Work();
        WaitForHelpers();
        if (failure is not null)
        {
            ThrowFailure(failure);
        }

        if (watchFailure is not null)
        {
            ExceptionDispatchInfo.Throw(watchFailure);
        }
    }

    private void Work()
    {
        // A helper that starts after the launch has ended finds nothing to claim, and never touches the caller's stack.
        Interlocked.Increment(ref workers);
        GroupTeam? team = null;
        try
        {
            while (TryClaim(out long start, out long count))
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
            }
        }
        catch (Exception error)
        {
            watchFailure = error;
            stopped = true;
        }
        finally
        {
            team?.Dispose();
        }

        if (Interlocked.Decrement(ref workers) == 0 && threadCount > 1)
        {
            lock (this)
            {
                Monitor.Pulse(this);
            }
        }
    }

    private bool TryClaim(out long start, out long count)
    {
        do
        {
            start = Volatile.Read(ref claimed);
            long left = itemCount - start;
            if (left == 0 || stopped)
            {
                count = 0;
                return false;
            }

            // Chunks shrink towards the end, so that the threads finish together.
            count = threadCount == 1 ? Math.Min(left, chunkSize) : Math.Clamp(left / (2 * threadCount), 1, chunkSize);
        } while (Interlocked.CompareExchange(ref claimed, start + count, start) != start);
        return true;
    }

    private void RunChunk(long item, long count)
    {
        while (count > 0)
        {
            (long row, long column) = Math.DivRem(item, grid.CountX);
            (long z, long y) = Math.DivRem(row, grid.CountY);
            long length = Math.Min(count, grid.CountX - column);
            long start = grid.FirstX + column,
                current = start;
            try
            {
                RunRow(grid.FirstZ + z, grid.FirstY + y, start, start + length, ref current);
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
        (long row, long column) = Math.DivRem(shape!.Locate(grid, group, local), grid.CountX);
        (long z, long y) = Math.DivRem(row, grid.CountY);
        long x = grid.FirstX + column;
        RunRow(grid.FirstZ + z, grid.FirstY + y, x, x + 1, ref x);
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
        stopped = true;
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

        (long row, long x) = Math.DivRem(failedItem, grid.CountX);
        (long z, long y) = Math.DivRem(row, grid.CountY);
        KernelFaults.Annotate(
            error,
            launch.Kernel.Name,
            KernelFaults.DescribeItem(grid.Rank, grid.FirstZ + z, grid.FirstY + y, grid.FirstX + x));
        ExceptionDispatchInfo.Throw(error);
    }
}
