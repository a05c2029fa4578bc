using System.Diagnostics.CodeAnalysis;

namespace Cil2Spv.Cpu;

/// <summary>
/// Runs groups on the CLR, one after another. Their work items take turns in order, each as far as its next barrier, so
/// only one runs at a time. All run on the calling thread until one waits; those after it then get threads of their
/// own. After a failure the group stops at its next barrier.
/// </summary>
[SuppressMessage("Design", "CA1031", Justification = "A work item's exception is rethrown on the calling thread.")]
internal sealed class GroupTeam : IDisposable
{
    private readonly Action<long, int> item;
    private readonly GroupMember[] members;
    private readonly List<Array> shared = [];

    private long group;
    private int host; // the member that the calling thread runs
    private bool hasWaited, hasStopped, isDisposed;
    private (int Member, Exception Error)? failure;

    /// <param name="shape">The size of each group.</param>
    /// <param name="item">Runs a work item, given its group and its number there.</param>
    public GroupTeam(GroupShape shape, Action<long, int> item)
    {
        Shape = shape;
        this.item = item;
        members = [.. Enumerable.Range(0, shape.Size).Select(local => new GroupMember(this, local))];
    }

    public GroupShape Shape { get; }

    public int GroupIndex { get; private set; }

    /// <summary>Runs one group, and returns its first failure.</summary>
    /// <param name="number">What the work items are given.</param>
    /// <param name="index">The group's number in the whole launch.</param>
    public (int Member, Exception Error)? Run(long number, long index)
    {
        (group, GroupIndex, failure) = (number, (int)(index & int.MaxValue), null);
        hasWaited = hasStopped = false;
        shared.Clear();
        Array.ForEach(members, member => member.HasEnded = false);
        for (host = 0; host < members.Length; host++)
        {
            RunItem(members[host]);
            if (hasWaited)
            {
                PassTurn(members[host]);
                members[host].Turn.Wait();
                break;
            }
        }

        return failure;
    }

    public Span<T> Share<T>(int position, int length)
    {
        if (position == shared.Count)
        {
            shared.Add(new T[length]);
        }

        return (T[])shared[position];
    }

    public void Wait(GroupMember member)
    {
        if (!hasStopped)
        {
            if (!hasWaited)
            {
                StartThreads();
                hasWaited = true;
            }

            PassTurn(member);
            member.Turn.Wait();
        }

        if (hasStopped)
        {
            throw new OperationCanceledException("Another work item of the group has failed.");
        }
    }

    public void Dispose()
    {
        isDisposed = true;
        Array.ForEach(members, member => member.Turn.Release());
        foreach (GroupMember member in members)
        {
            member.Thread?.Join();
            member.Dispose();
        }
    }

    private void StartThreads()
    {
        foreach (GroupMember member in members.AsSpan(host + 1))
        {
            if (member.Thread is null)
            {
                var thread = new Thread(() => Serve(member))
                {
                    IsBackground = true,
                    Name = $"Work item {member.LocalIndex}",
                };
                thread.Start();
                member.Thread = thread;
            }
        }
    }

    private void Serve(GroupMember member)
    {
        for (member.Turn.Wait(); !isDisposed; member.Turn.Wait())
        {
            RunItem(member);
            PassTurn(member);
        }
    }

    private void RunItem(GroupMember member)
    {
        try
        {
            member.Run(item, group);
        }
        catch (Exception error)
        {
            failure ??= (member.LocalIndex, error);
        }

        member.HasEnded = true;
    }

    // When all have ended, the turn returns to the calling thread.
    private void PassTurn(GroupMember from)
    {
        for (int step = 1; step <= members.Length; step++)
        {
            GroupMember next = members[(from.LocalIndex + step) % members.Length];
            if (!next.HasEnded)
            {
                hasStopped |= failure is not null && next.LocalIndex <= from.LocalIndex;
                next.Turn.Release();
                return;
            }
        }

        members[host].Turn.Release();
    }
}
