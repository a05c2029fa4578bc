namespace Cil2Spv.Memory;

internal enum BufferKind
{
    Zeroed,
    Uninitialized,
    Shared,
}

/// <summary>What a new buffer is to be. A device that keeps it in an array makes that of the right type.</summary>
internal readonly unsafe struct BufferRequest(
    long length,
    long size,
    BufferKind kind,
    delegate*<int, Array> newPinnedArray)
{
    public readonly long Length = length, Size = size;
    public readonly BufferKind Kind = kind;
    public readonly delegate*<int, Array> NewPinnedArray = newPinnedArray;
}

/// <summary>One allocation on a device, which a buffer and its slices share. Offsets and sizes are in bytes.</summary>
internal abstract unsafe class BufferStorage(IBufferOwner device, long size)
{
    private int disposed;

    public IBufferOwner Device { get; } = device;

    public long Size { get; } = size;

    /// <summary>Where the host addresses the memory; null if it cannot, and after disposal.</summary>
    public byte* Host { get; protected set; }

    public bool IsDisposed => Volatile.Read(ref disposed) != 0;

    public abstract void Write(long offset, byte* source, long size);

    public abstract void Read(long offset, byte* target, long size);

    /// <summary>Fills <paramref name="target"/> with what the memory holds at this point of the queue.</summary>
    public abstract Task ReadAsync(long offset, Array target, long size);

    /// <summary>Copies to memory of the same device. The ranges may overlap.</summary>
    public abstract void CopyTo(long offset, BufferStorage target, long targetOffset, long size);

    public abstract void Fill<T>(long offset, long count, T value)
        where T : unmanaged;

    /// <summary>Says that the host has a span of the memory, which may outlive the buffer.</summary>
    public virtual void KeepUntilDisposed() { }

    public void Dispose()
    {
        if (Interlocked.Exchange(ref disposed, 1) == 0)
        {
            Host = null;
            Release();
        }
    }

    protected abstract void Release();
}
