namespace Cil2Spv.Cpu;

/// <summary>The shared memory and the barrier of one group on the CLR.</summary>
internal sealed class GroupMeeting(int size)
{
    public int Size => size;

    public Span<T> Share<T>(int position, int length)
        where T : unmanaged => throw new NotSupportedException($"{this} {position} {length} {size}");

    public void Wait() => throw new NotSupportedException($"{size}");
}
