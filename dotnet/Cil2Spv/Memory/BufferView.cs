using System.ComponentModel;
using System.Diagnostics.CodeAnalysis;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Cil2Spv.Memory;

/// <summary>The part of <see cref="GpuBuffer{T}"/> that does not depend on the type of its elements.</summary>
[EditorBrowsable(EditorBrowsableState.Never)]
public abstract unsafe class BufferView
{
    /// <summary>
    /// The key in <see cref="Exception.Data"/> that marks the host's attempt to address device memory.
    /// </summary>
    internal const string DeviceMemoryMark = "Cil2Spv.DeviceMemory";

    private const long RelaySize = 16 << 20;

    private readonly bool ownsStorage;
    private bool closed;

    private protected BufferView(BufferStorage storage, long byteOffset, long count, bool ownsStorage)
    {
        Storage = storage;
        ByteOffset = byteOffset;
        Count = count;
        this.ownsStorage = ownsStorage;
    }

    internal BufferStorage Storage { get; }

    internal long ByteOffset { get; }

    internal long Count { get; }

    internal byte* HostAddress
    {
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        get
        {
            byte* host = Storage.Host;
            if (host == null || closed)
            {
                ThrowNotAddressable();
            }

            return host + ByteOffset;
        }
    }

    internal void ThrowIfDisposed() => ObjectDisposedException.ThrowIf(closed || Storage.IsDisposed, this);

    /// <summary>Refuses a buffer that a launch on <paramref name="device"/> cannot use.</summary>
    internal void CheckUsableOn(IBufferOwner device)
    {
        ThrowIfDisposed();
        if (Storage.Device != device && (device.IsVulkan || Storage.Host == null))
        {
            throw new ArgumentException(
                $"A buffer of {Storage.Device.Name} cannot be used by a launch on {device.Name}. Copy it with CopyTo.");
        }
    }

    private protected static void ThrowIfNoRoom(long count, long room, string parameter)
    {
        if (count > room)
        {
            throw new ArgumentException($"{count} elements do not fit into {room}.", parameter);
        }
    }

    [DoesNotReturn]
    [SuppressMessage("Usage", "CA2201", Justification = "A buffer is indexed like an array, on every device.")]
    private protected static void ThrowIndexOutOfRange() => throw new IndexOutOfRangeException();

    private protected void Close()
    {
        closed = true;
        if (ownsStorage)
        {
            Storage.Dispose();
        }
    }

    private protected void CopyBytesTo(BufferView target, long size)
    {
        if (target.Storage.Device == Storage.Device)
        {
            Storage.CopyTo(ByteOffset, target.Storage, target.ByteOffset, size);
            return;
        }

        var relay = (byte*)NativeMemory.Alloc((nuint)Math.Min(size, RelaySize));
        try
        {
            for (long done = 0; done < size; done += RelaySize)
            {
                long part = Math.Min(size - done, RelaySize);
                Storage.Read(ByteOffset + done, relay, part);
                target.Storage.Write(target.ByteOffset + done, relay, part);
            }
        }
        finally
        {
            NativeMemory.Free(relay);
        }
    }

    [DoesNotReturn]
    private void ThrowNotAddressable()
    {
        ThrowIfDisposed();
        throw new InvalidOperationException(
            $"The host cannot address a buffer of {Storage.Device.Name}. Use ToArray, CopyTo or CopyFrom, or "
                + "allocate it with AllocateShared.")
        {
            Data = { [DeviceMemoryMark] = true },
        };
    }
}

/// <summary>
/// A <see cref="GpuBuffer{T}"/> without its constraint, so that a launcher for any element type can take one.
/// </summary>
[EditorBrowsable(EditorBrowsableState.Never)]
public abstract class BufferView<T> : BufferView
{
    private protected BufferView(BufferStorage storage, long byteOffset, long count, bool ownsStorage)
        : base(storage, byteOffset, count, ownsStorage) { }
}
