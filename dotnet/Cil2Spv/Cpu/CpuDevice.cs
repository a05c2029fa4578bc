using Cil2Spv.HostData;
using Cil2Spv.Kernels;
using Cil2Spv.Launching;
using Cil2Spv.Memory;
using Cil2Spv.Profiling;

namespace Cil2Spv.Cpu;

/// <summary>
/// Runs a kernel's C# on the CLR. Nothing is queued: each launch has ended, or thrown, when it returns.
/// </summary>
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

    public override void Synchronize() { }

    public override Task SynchronizeAsync() => Task.CompletedTask;

    /// <summary>Runs a launch while it keeps the pace, and returns how many values of the first index it ran.</summary>
    public long Run(in Launch launch, KernelMethod kernel, Pace? pace)
    {
        if (launch.Method is not null)
        {
            CheckBuffers(launch);
        }

        KernelPlan? plan = FindPlan(launch, kernel);
        bool isSerial = threadCount == 1 || (plan?.UsesRandom ?? kernel.HasRandomField);
        GroupShape? shape = GroupShape.Of(launch.Grid, kernel, plan);
        var loop = new CpuLoop(launch, kernel, shape, isSerial ? 1 : threadCount, pace);
        return Telemetry.IsOn ? RunMeasured(loop, kernel, launch.Share.ItemCount) : loop.Run();
    }

    internal override void Run(in Launch launch) => Run(launch, launch.Kernel, pace: null);

    internal override Task RunAsync(Launch launch)
    {
        if (this == AllCores)
        {
            return Task.Run(() => Run(launch), launch.Watch!.Cancel);
        }

        Run(launch);
        return Task.CompletedTask;
    }

    internal override BufferStorage AllocateStorage(in BufferRequest request) => new CpuStorage(this, request);

    // A Random or a group size may come from a delegate that the kernel calls, and each delegate has its own module.
    private static unsafe KernelPlan? FindPlan(in Launch launch, KernelMethod kernel)
    {
        KernelPlan? first = kernel.FirstPlan;
        try
        {
            return first is null || first.Interface->BindingCount == 0 ? first : BoundLaunch.FindPlan(launch);
        }
        catch (GpuException)
        {
            // A module that does not fit the program is as good as none.
            return null;
        }
    }

    private long RunMeasured(CpuLoop loop, KernelMethod kernel, long itemCount)
    {
        using var measurement = new CpuMeasurement(KernelLabel.Of(kernel.Name, kernel.Info.Name), Name, itemCount);
        try
        {
            return loop.Run();
        }
        catch (Exception error)
        {
            measurement.Fail(error);
            throw;
        }
    }

    private void CheckBuffers(in Launch launch)
    {
        Slot[] parameters = launch.Method!.Parameters;
        for (int position = launch.Grid.Rank; position < parameters.Length; position++)
        {
            Slot parameter = parameters[position];
            BufferView? buffer = launch.BufferAt(position);
            buffer?.CheckUsableOn(this);
            if (buffer is not null && parameter.Type.IsArray && buffer.Storage is not CpuStorage { Elements: not null })
            {
                throw new ArgumentException(
                    $"On the CPU, this buffer cannot stand for an array of {launch.Method.Name}. Make the "
                        + "parameter a span.");
            }
        }
    }

    private static class HostMemory
    {
        public static readonly long Size = GC.GetGCMemoryInfo().TotalAvailableMemoryBytes;
    }
}
