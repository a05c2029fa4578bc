using System.Runtime.InteropServices;

namespace Cil2Spv.HostData;

/// <summary>
/// Memory that stands in for host data during a launch. If the kernel writes it, a snapshot tells afterwards
/// which bytes changed.
/// </summary>
internal sealed unsafe class StagedBytes : IDisposable
{
    private const long SmallestCapacity = 256;

    private long capacity;
    private Scratch current, snapshot;

    public byte* Start => current.Start;

    public byte* Snapshot => snapshot.Start;

    public long Size { get; private set; }

    /// <summary>
    /// Makes the memory <paramref name="size"/> bytes long. It may move, and new bytes are undefined.
    /// </summary>
    public void Resize(long size)
    {
        if (size > capacity)
        {
            long grown = Math.Max(size, Math.Max(2 * capacity, SmallestCapacity));
            var moved = new Scratch(grown);
            NativeMemory.Copy(Start, moved.Start, (nuint)Math.Min(Size, capacity));
            current.Dispose();
            current = moved;
            capacity = grown;
        }

        Size = size;
    }

    public void ExtendWithZeros(long size)
    {
        long old = Size;
        if (size > old)
        {
            Resize(size);
            NativeMemory.Clear(Start + old, (nuint)(size - old));
        }
    }

    /// <summary>
    /// Sets the size without allocating yet; <see cref="Resize"/> must follow before the bytes are used.
    /// </summary>
    public void Promise(long size) => Size = size;

    /// <summary>Makes room for a snapshot, which <see cref="Remember"/> fills.</summary>
    public void AllocateSnapshot() => snapshot = new Scratch(Size);

    public void Remember(long offset, long size)
    {
        if (Snapshot != null)
        {
            NativeMemory.Copy(Start + offset, Snapshot + offset, (nuint)size);
        }
    }

    public void Dispose()
    {
        current.Dispose();
        snapshot.Dispose();
        current = snapshot = default;
        Size = capacity = 0;
    }
}
