using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Cil2Spv.Memory;

namespace Cil2Spv.Cpu;

/// <summary>
/// A buffer of the CPU devices: a pinned array, which can stand in for a kernel's array parameter, or native memory
/// where no array is long enough. Disposal leaves either to the collector, since another thread may be inside a copy.
/// </summary>
internal sealed unsafe class CpuStorage : BufferStorage
{
    private object? owner;

    public CpuStorage(GpuDevice device, in BufferRequest request)
        : base(device, request.Size)
    {
        try
        {
            if (request.Length <= Array.MaxLength)
            {
                owner = request.NewPinnedArray((int)request.Length);
                Host = (byte*)Unsafe.AsPointer(ref ClrLayout.FirstElementOf(owner));
            }
            else
            {
                var block = new NativeBlock(request.Size);
                owner = block;
                Host = block.Start;
            }
        }
        catch (OutOfMemoryException error)
        {
            throw new GpuException($"{device.Name} has no room for a buffer of {request.Size} bytes.", error);
        }
    }

    public Array? Elements => owner as Array;

    public override void Write(long offset, byte* source, long size)
    {
        object? kept = Volatile.Read(ref owner);
        NativeMemory.Copy(source, At(offset), (nuint)size);
        GC.KeepAlive(kept);
    }

    public override void Read(long offset, byte* target, long size)
    {
        object? kept = Volatile.Read(ref owner);
        NativeMemory.Copy(At(offset), target, (nuint)size);
        GC.KeepAlive(kept);
    }

    public override Task ReadAsync(long offset, Array target, long size)
    {
        fixed (byte* first = &MemoryMarshal.GetArrayDataReference(target))
        {
            Read(offset, first, size);
        }

        return Task.CompletedTask;
    }

    public override void CopyTo(long offset, BufferStorage target, long targetOffset, long size)
    {
        object? kept = Volatile.Read(ref owner);
        target.Write(targetOffset, At(offset), size);
        GC.KeepAlive(kept);
    }

    public override void Fill<T>(long offset, long count, T value)
    {
        object? kept = Volatile.Read(ref owner);
        for (long done = 0; done < count; done += int.MaxValue)
        {
            new Span<T>((T*)At(offset) + done, (int)Math.Min(count - done, int.MaxValue)).Fill(value);
        }

        GC.KeepAlive(kept);
    }

    // A span keeps an array alive, but not a native block.
    public override void KeepUntilDisposed()
    {
        if (owner is NativeBlock { IsKept: false } block)
        {
            block.IsKept = true;
        }
    }

    protected override void Release()
    {
        if (Interlocked.Exchange(ref owner, null) is NativeBlock block)
        {
            block.IsKept = false;
        }
    }

    private byte* At(long offset)
    {
        byte* start = Host;
        ObjectDisposedException.ThrowIf(start == null, typeof(GpuBuffer<>));
        return start + offset;
    }

    private sealed class NativeBlock
    {
        private readonly long size;

        public NativeBlock(long size)
        {
            Start = (byte*)NativeMemory.AllocZeroed((nuint)size);
            GC.AddMemoryPressure(this.size = size);
        }

        ~NativeBlock()
        {
            if (Start != null && !IsKept)
            {
                NativeMemory.Free(Start);
                GC.RemoveMemoryPressure(size);
            }
        }

        public byte* Start { get; }

        public bool IsKept { get; set; }
    }
}
