using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Cil2Spv.Memory;
using Cil2Spv.Native;

namespace Cil2Spv.Vulkan;

/// <summary>A buffer's memory on a Vulkan device.</summary>
[SkipLocalsInit]
internal sealed unsafe class VulkanStorage : BufferStorage
{
    private readonly Session session;
    private readonly MemoryHandle memory;
    private bool isKept;

    public VulkanStorage(Session session, long size, BufferKind kind) : base(session.Device, size)
    {
        this.session = session;
        uint flags = kind switch
        {
            BufferKind.Shared => Runtime.SharedMemory,
            BufferKind.Uninitialized => Runtime.OverwrittenMemory,
            _ => 0,
        };
        nint created;
        NativeError error;
        Status status = Runtime.CreateMemory(session.Handle, size, flags, &created, &error);
        if (status == Status.OutOfMemory)
        {
            session.ReclaimBuffers();
            status = Runtime.CreateMemory(session.Handle, size, flags, &created, &error);
        }

        session.Check(status, &error);
        memory = new MemoryHandle(created, size, session.Ledger);
        Host = Runtime.HostAddress(memory);
        session.Ledger.Add(size);
    }

    public MemoryHandle Memory => session.IsLost
        ? throw new GpuException($"The buffer's contents were lost with {Device.Name}. Allocate it again.")
        : memory;

    public override void Write(long offset, byte* source, long size)
    {
        session.Device.Queue.WaitForBufferJobs();
        NativeError error;
        session.Check(Runtime.Upload(Memory, offset, source, size, &error), &error);
    }

    public override void Read(long offset, byte* target, long size)
    {
        session.Device.Queue.WaitForBufferJobs();
        NativeError error;
        session.CheckWait(Runtime.Download(Memory, offset, target, size, &error), &error);
    }

    public override Task ReadAsync(long offset, Array target, long size)
    {
        if (session.Device.Queue.HasBufferJobs)
        {
            return session.Device.Queue.Run(() => FinishRead(BeginRead(offset, size), target), usesBuffers: true);
        }

        nint download = BeginRead(offset, size);
        return session.Device.Queue.Run(() => FinishRead(download, target), usesBuffers: false);
    }

    public override void CopyTo(long offset, BufferStorage target, long targetOffset, long size)
    {
        session.Device.Queue.WaitForBufferJobs();
        NativeError error;
        session.Check(Runtime.Copy(((VulkanStorage)target).Memory, targetOffset, Memory, offset, size, &error), &error);
    }

    public override void Fill<T>(long offset, long count, T value)
    {
        session.Device.Queue.WaitForBufferJobs();
        NativeError error;
        session.Check(Runtime.Fill(Memory, offset, count * sizeof(T), &value, sizeof(T), &error), &error);
    }

    // The collector cannot see spans of this memory, and must not free it under them.
    public override void KeepUntilDisposed()
    {
        if (!isKept)
        {
            isKept = true;
            memory.KeepUntilDisposed();
        }
    }

    protected override void Release()
    {
        // Asynchronous calls made so far may still use the memory.
        if (session.Device.Queue.HasBufferJobs)
        {
            _ = session.Device.Queue.Run(memory.Dispose, usesBuffers: false);
        }
        else
        {
            memory.Dispose();
        }
    }

    private nint BeginRead(long offset, long size)
    {
        nint download;
        NativeError error;
        session.Check(Runtime.BeginDownload(Memory, offset, size, &download, &error), &error);
        return download;
    }

    private void FinishRead(nint download, Array target)
    {
        NativeError error;
        fixed (byte* first = &MemoryMarshal.GetArrayDataReference(target))
        {
            session.CheckWait(Runtime.FinishDownload(download, first, &error), &error);
        }
    }
}
