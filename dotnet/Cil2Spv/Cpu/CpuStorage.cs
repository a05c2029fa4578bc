using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Cil2Spv.Cpu;

/// <summary>
/// A buffer of the CPU devices: a pinned array, which can stand in for a kernel's array parameter, or native memory
/// where no array is long enough.
/// </summary>
internal sealed unsafe class CpuStorage : BufferStorage
{
    private GCHandle pin;
    private void* native;

    public CpuStorage(GpuDevice device, Type arrayType, long length, long size) : base(device, size)
    {
        try
        {
            if (length <= Array.MaxLength)
            {
                Elements = Array.CreateInstanceFromArrayType(arrayType, (int)length);
                pin = GCHandle.Alloc(Elements, GCHandleType.Pinned);
                Host = (byte*)Unsafe.AsPointer(ref MemoryMarshal.GetArrayDataReference(Elements));
            }
            else
            {
                native = NativeMemory.AllocZeroed((nuint)size);
                Host = (byte*)native;
                GC.AddMemoryPressure(size);
            }
        }
        catch (OutOfMemoryException error)
        {
            throw new GpuException($"{device.Name} has no room for a buffer of {size} bytes.", error);
        }
    }

    ~CpuStorage() => Free();

    public Array? Elements { get; private set; }

    private byte* Start => Host != null ? Host : throw new ObjectDisposedException(nameof(GpuBuffer<>));

    public override void Write(long offset, byte* source, long size) => Move(source, Start + offset, size);

    public override void Read(long offset, byte* target, long size) => Move(Start + offset, target, size);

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
        target.Write(targetOffset, Start + offset, size);
        GC.KeepAlive(this);
    }

    // Another thread may still be inside a copy or a kernel, so the memory itself goes with the next collection.
    protected override void Release() => Elements = null;

    private void Move(byte* source, byte* target, long size)
    {
        NativeMemory.Copy(source, target, (nuint)size);
        GC.KeepAlive(this);
    }

    private void Free()
    {
        if (pin.IsAllocated)
        {
            pin.Free();
        }

        if (native != null)
        {
            NativeMemory.Free(native);
            GC.RemoveMemoryPressure(Size);
        }
    }
}
