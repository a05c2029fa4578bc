namespace Cil2Spv.Cpu;

/// <summary>What <see cref="Workgroup"/> is to the work item that a thread is running.</summary>
internal sealed class GroupMember(GroupMeeting meeting, int localIndex, int sizeX, int sizeY)
{
    [ThreadStatic]
    private static GroupMember? current;

    private int sharedCount;

    public static GroupMember Current =>
        current ?? throw new InvalidOperationException("Workgroup works only inside a kernel that sets GroupSize.");

    public int GroupIndex { get; private set; }

    public int GroupSize => meeting.Size;

    public int LocalIndex => localIndex;

    public int LocalX => localIndex % sizeX;

    public int LocalY => localIndex / sizeX % sizeY;

    public int LocalZ => localIndex / sizeX / sizeY;

    public static void Leave() => current = null;

    /// <summary>Makes the calling thread this member of a group.</summary>
    public void Enter(int groupIndex) => (current, GroupIndex, sharedCount) = (this, groupIndex, 0);

    // All members make the same calls in the same order, so the count tells the calls apart.
    public Span<T> Share<T>(int length)
        where T : unmanaged => meeting.Share<T>(sharedCount++, length);

    public void Wait() => meeting.Wait();
}
