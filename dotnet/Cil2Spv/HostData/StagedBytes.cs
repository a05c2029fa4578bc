using System.Runtime.InteropServices;

namespace Cil2Spv.HostData;

/// <summary>
/// Native memory that stands in for host data during a launch. If the kernel writes it, a snapshot tells afterwards
/// which bytes changed.
/// </summary>
internal sealed unsafe class StagedBytes : IDisposable
{
    private const int Alignment = 64;
    private const long SmallestCapacity = 256;

    private long capacity;

    public byte* Start { get; private set; }

    public byte* Snapshot { get; private set; }

    public long Size { get; private set; }

    /// <summary>
    /// Makes the memory <paramref name="size"/> bytes long. It may move, and new bytes are undefined.
    /// </summary>
    public void Resize(long size)
    {
        if (size > capacity)
        {
            long grown = Math.Max(size, Math.Max(2 * capacity, SmallestCapacity));
            var moved = (byte*)NativeMemory.AlignedAlloc((nuint)grown, Alignment);
            NativeMemory.Copy(Start, moved, (nuint)Math.Min(Size, capacity));
            NativeMemory.AlignedFree(Start);
            Start = moved;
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
    public void AllocateSnapshot() => Snapshot = (byte*)NativeMemory.AlignedAlloc((nuint)Size, Alignment);

    public void Remember(long offset, long size)
    {
        if (Snapshot != null)
        {
            NativeMemory.Copy(Start + offset, Snapshot + offset, (nuint)size);
        }
    }

    public void Dispose()
    {
        NativeMemory.AlignedFree(Start);
        NativeMemory.AlignedFree(Snapshot);
        Start = Snapshot = null;
        Size = capacity = 0;
    }
}
