using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Cil2Spv.Memory;

namespace Cil2Spv.Queries;

/// <summary>A buffer on a Vulkan device, for a type that C# cannot tell to be free of references.</summary>
internal sealed class Scratch<T> : BufferView<T>, IDisposable
{
    public Scratch(GpuDevice device, long count, BufferKind kind = BufferKind.Uninitialized)
        : base(Allocate(device, count, kind), 0, count, ownsStorage: true) { }

    private Scratch(BufferStorage storage, long byteOffset, long count)
        : base(storage, byteOffset, count, ownsStorage: false) { }

    private long ByteCount => Count * Unsafe.SizeOf<T>();

    public Scratch<T> Slice(long start, long count) => new(Storage, ByteOffset + start * Unsafe.SizeOf<T>(), count);

    /// <summary>The elements of a buffer of kind <see cref="BufferKind.Shared"/>.</summary>
    public Span<T> AsSpan() => MemoryMarshal.CreateSpan(ref Sequence.At<T>(this, 0), checked((int)Count));

    public unsafe T[] ToArray()
    {
        T[] elements = NewArray(Count);
        fixed (byte* first = &MemoryMarshal.GetArrayDataReference((Array)elements))
        {
            Storage.Read(ByteOffset, first, ByteCount);
        }

        return elements;
    }

    public async Task<T[]> ToArrayAsync()
    {
        T[] elements = NewArray(Count);
        await Storage.ReadAsync(ByteOffset, elements, ByteCount).ConfigureAwait(false);
        return elements;
    }

    public void Dispose() => Close();

    public static T[] NewArray(long count) =>
        count <= Array.MaxLength
            ? GC.AllocateUninitializedArray<T>((int)count)
            : throw new InvalidOperationException($"The query's {count} elements do not fit an array. Use ToBuffer.");

    private static unsafe BufferStorage Allocate(GpuDevice device, long count, BufferKind kind)
    {
        device.ThrowIfTooLarge<T>(count);
        return device.AllocateStorage(new BufferRequest(count, count * Unsafe.SizeOf<T>(), kind, null));
    }
}
