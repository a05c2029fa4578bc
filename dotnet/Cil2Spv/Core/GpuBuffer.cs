using System.Runtime.CompilerServices;
using Cil2Spv.Memory;

namespace Cil2Spv;

/// <summary>
/// Elements that stay on a device between launches. Copies take their place in the device's queue. A buffer that is
/// never disposed is freed after a garbage collection.
/// </summary>
public sealed class GpuBuffer<T> : BufferView<T>, IDisposable
    where T : unmanaged
{
    internal GpuBuffer(GpuDevice device, BufferStorage storage, long byteOffset, long length, bool ownsStorage)
        : base(storage, byteOffset, length, ownsStorage) => Device = device;

    /// <summary>The device that holds the elements.</summary>
    public GpuDevice Device { get; }

    /// <summary>The number of elements.</summary>
    /// <exception cref="OverflowException">There are more than <see cref="int.MaxValue"/>.</exception>
    public int Length => checked((int)Count);

    /// <summary>The number of elements.</summary>
    public long LongLength => Count;

    internal long ByteCount => Count * Unsafe.SizeOf<T>();

    /// <summary>An element, inside a kernel. The host can index only buffers of the CPU and shared buffers.</summary>
    public unsafe ref T this[long index]
    {
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        get
        {
            var first = (T*)HostAddress;
            if ((ulong)index >= (ulong)Count)
            {
                ThrowIndexOutOfRange();
            }

            return ref first[index];
        }
    }

    /// <summary>
    /// The elements, inside a kernel. The host can have them only of buffers of the CPU and shared buffers.
    /// </summary>
    public unsafe Span<T> AsSpan()
    {
        var elements = new Span<T>(HostAddress, Length);
        Storage.KeepUntilDisposed();
        return elements;
    }

    /// <summary>
    /// A view of some of the elements, with bounds of its own. Disposing it leaves this buffer alone.
    /// </summary>
    public GpuBuffer<T> Slice(long start, long length)
    {
        ThrowIfDisposed();
        ArgumentOutOfRangeException.ThrowIfNegative(start);
        ArgumentOutOfRangeException.ThrowIfNegative(length);
        ArgumentOutOfRangeException.ThrowIfGreaterThan(start, Count);
        ArgumentOutOfRangeException.ThrowIfGreaterThan(length, Count - start);
        return new GpuBuffer<T>(Device, Storage, ByteOffset + start * Unsafe.SizeOf<T>(), length, ownsStorage: false);
    }

    /// <summary>Waits for the launches that use the buffer, and returns its elements.</summary>
    public T[] ToArray()
    {
        T[] elements = NewArray();
        CopyTo(elements);
        return elements;
    }

    /// <summary>
    /// Returns the elements as the launches queued so far leave them, without blocking a thread of the pool.
    /// </summary>
    public Task<T[]> ToArrayAsync()
    {
        T[] elements = NewArray();
        return Finish(Storage.ReadAsync(ByteOffset, elements, ByteCount), elements);

        static async Task<T[]> Finish(Task reading, T[] elements)
        {
            await reading.ConfigureAwait(false);
            return elements;
        }
    }

    /// <summary>
    /// Waits for the launches that use the buffer, and copies its elements to the start of <paramref name="to"/>.
    /// </summary>
    /// <exception cref="ArgumentException"><paramref name="to"/> is too short.</exception>
    public unsafe void CopyTo(Span<T> to)
    {
        ThrowIfDisposed();
        ThrowIfNoRoom(Count, to.Length, nameof(to));
        fixed (T* target = to)
        {
            Storage.Read(ByteOffset, (byte*)target, ByteCount);
        }
    }

    /// <summary>
    /// Copies the elements to the start of <paramref name="to"/>, which may overlap them or be on another device.
    /// </summary>
    /// <exception cref="ArgumentException"><paramref name="to"/> is too short.</exception>
    public void CopyTo(GpuBuffer<T> to)
    {
        ArgumentNullException.ThrowIfNull(to);
        ThrowIfDisposed();
        to.ThrowIfDisposed();
        ThrowIfNoRoom(Count, to.Count, nameof(to));
        CopyBytesTo(to, ByteCount);
    }

    /// <summary>
    /// Replaces the first elements by <paramref name="from"/>, which is free for reuse when the call returns.
    /// </summary>
    /// <exception cref="ArgumentException"><paramref name="from"/> is too long.</exception>
    public unsafe void CopyFrom(ReadOnlySpan<T> from)
    {
        ThrowIfDisposed();
        ThrowIfNoRoom(from.Length, Count, nameof(from));
        fixed (T* source = from)
        {
            Storage.Write(ByteOffset, (byte*)source, (long)from.Length * sizeof(T));
        }
    }

    /// <summary>
    /// Frees the memory once the queued launches that use it have run. Its slices become unusable too.
    /// </summary>
    public void Dispose() => Close();

    /// <summary>A view of the same bytes, which must be aligned for the other type.</summary>
    internal GpuBuffer<TOther> As<TOther>()
        where TOther : unmanaged =>
        new(Device, Storage, ByteOffset, ByteCount / Unsafe.SizeOf<TOther>(), ownsStorage: false);

    private T[] NewArray()
    {
        ThrowIfDisposed();
        return Count <= Array.MaxLength
            ? GC.AllocateUninitializedArray<T>((int)Count)
            : throw new InvalidOperationException(
                $"The buffer's {Count} elements do not fit an array. Copy slices of it instead.");
    }
}
