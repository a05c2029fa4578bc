namespace Cil2Spv.Cpu;

/// <summary>What <see cref="Workgroup"/> is to the work item that a thread is running.</summary>
internal sealed class GroupMember(GroupTeam team, int localIndex) : IDisposable
{
    [ThreadStatic]
    private static GroupMember? current;

    private int sharedCount;

    public static GroupMember Current =>
        current
        ?? throw new InvalidOperationException(
            "Workgroup works only inside a kernel that sets GroupSize and is launched in whole groups.");

    public int GroupIndex => team.GroupIndex;

    public int GroupSize => team.Shape.Size;

    public int LocalIndex => localIndex;

    public int LocalX => localIndex % team.Shape.X;

    public int LocalY => localIndex / team.Shape.X % team.Shape.Y;

    public int LocalZ => localIndex / team.Shape.X / team.Shape.Y;

    /// <summary>Released when it is this member's turn.</summary>
    public SemaphoreSlim Turn { get; } = new(0);

    public Thread? Thread { get; set; }

    public bool HasEnded { get; set; }

    /// <summary>Runs a work item on the calling thread as this member.</summary>
    public void Run(Action<long, int> item, long group)
    {
        GroupMember? outer = current;
        (current, sharedCount) = (this, 0);
        try
        {
            item(group, localIndex);
        }
        finally
        {
            current = outer;
        }
    }

    // All members make the same calls in the same order, so the count tells the calls apart.
    public Span<T> Share<T>(int length)
        where T : unmanaged => team.Share<T>(sharedCount++, length);

    public void Wait() => team.Wait(this);

    public void Dispose() => Turn.Dispose();
}
