using Cil2Spv.Launching;

namespace Cil2Spv.Cpu;

/// <summary>Runs a kernel's C# on the CLR. Nothing is queued: each launch has ended, or thrown, when it returns.</summary>
internal sealed class CpuDevice : GpuDevice
{
    public static readonly CpuDevice AllCores = new("CPU", Environment.ProcessorCount);
    public static readonly CpuDevice CallingThread = new("CPU, one thread", 1);

    private readonly int threadCount;

    private CpuDevice(string name, int threadCount)
    {
        Name = name;
        this.threadCount = threadCount;
    }

    public override string Name { get; }

    public override bool IsVulkan => false;

    public override long MemorySize => HostMemory.Size;

    public override long MaxBufferSize => HostMemory.Size;

    public override int MaxGroupSize => 1024;

    public override void Synchronize()
    {
    }

    public override Task SynchronizeAsync() => Task.CompletedTask;

    internal override void Run(in Launch launch)
    {
        new CpuLoop(launch, threadCount).Run();
    }

    internal override Task RunAsync(Launch launch)
    {
        if (this == AllCores)
        {
            return Task.Run(() => Run(launch), launch.Watch!.Cancel);
        }

        Run(launch);
        return Task.CompletedTask;
    }

    internal override BufferStorage AllocateStorage(Type arrayType, long length, long size, BufferKind kind) =>
        new CpuStorage(this, arrayType, length, size);

    private static class HostMemory
    {
        public static readonly long Size = GC.GetGCMemoryInfo().TotalAvailableMemoryBytes;
    }
}
