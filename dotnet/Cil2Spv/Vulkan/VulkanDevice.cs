using Cil2Spv.HostData;
using Cil2Spv.Launching;
using Cil2Spv.Memory;
using Cil2Spv.Native;

namespace Cil2Spv.Vulkan;

/// <summary>A Vulkan device. It is opened at its first use, and again at the first use after a loss.</summary>
internal sealed unsafe class VulkanDevice : GpuDevice
{
    private readonly ContextHandle context;
    private readonly int index;
    private readonly DeviceInfo* info;
    private readonly long memoryLimit;
    private readonly Lock gate = new();
    private Session? session;

    private VulkanDevice(ContextHandle context, int index, long memoryLimit)
    {
        this.context = context;
        this.index = index;
        this.memoryLimit = memoryLimit;
        info = Runtime.DescribeDevice(context, index);
        Name = Runtime.Text(info->Name);
        Queue = new AsyncQueue(Name);
    }

    public override string Name { get; }

    public override bool IsVulkan => true;

    public override long MemorySize => memoryLimit > 0 ? Math.Min(memoryLimit, info->MemorySize) : info->MemorySize;

    public override long MaxBufferSize => Math.Min(info->MaxBufferSize, MemorySize);

    public override int MaxGroupSize => info->MaxGroupSize;

    public int MaxSharedSize => info->MaxSharedSize;

    public bool HasSubgroups => HasFeatures(DeviceInfo.SubgroupsFeature);

    public bool HasMemoryModel => HasFeatures(DeviceInfo.MemoryModelFeature);

    public bool IsHardware => info->Kind != DeviceInfo.SoftwareKind;

    public AsyncQueue Queue { get; }

    public Session Session => session is { IsLost: false } open ? open : Open();

    /// <summary>The time that it has spent on pipelines and pooled memory since it was opened.</summary>
    public double SetupSeconds => session is { IsLost: false } open ? open.Counters.SetupNanoseconds * 1e-9 : 0;

    public static VulkanDevice[] FindAll()
    {
        nint created;
        NativeError error;
        try
        {
            if (Runtime.CreateContext(&created, &error) != Status.Ok)
            {
                throw new GpuException($"Vulkan cannot be started: {Runtime.Text(error.Message)}");
            }
        }
        catch (DllNotFoundException) when (!OperatingSystem.IsLinux() && !OperatingSystem.IsWindows())
        {
            // The package has no runtime for this system, so kernels run on the CPU.
            return [];
        }
        catch (DllNotFoundException missing)
        {
            throw new GpuException(
                "The native library cil2spv_rt of the Cil2Spv package is missing or cannot be loaded. "
                    + "CIL2SPV_DEVICE=cpu runs without it.",
                missing);
        }

        var context = new ContextHandle(created);
        var devices = new VulkanDevice[Runtime.CountDevices(context)];
        long memoryLimit = ReadMemoryLimit();
        for (int index = 0; index < devices.Length; index++)
        {
            devices[index] = new VulkanDevice(context, index, memoryLimit);
        }

        return devices;
    }

    /// <summary>
    /// The same hardware with a queue and memory of its own, of which it uses at most <paramref name="limit"/> bytes.
    /// </summary>
    public VulkanDevice OpenSeparately(long limit) => new(context, index, limit);

    public bool HasFeatures(uint features) => (features & ~info->Features) == 0;

    public override void Synchronize()
    {
        Queue.WaitForAllJobs();
        Session.Synchronize();
    }

    public override Task SynchronizeAsync()
    {
        Session current = Session;
        ulong mark = Runtime.Mark(current.Handle);
        return Queue.Run(() => current.Wait(mark), usesBuffers: false);
    }

    internal override void Run(in Launch launch)
    {
        using BoundLaunch bound = session is null ? BindWhileOpening(launch) : BoundLaunch.Bind(launch);
        Run(bound);
    }

    internal override void Run(BoundLaunch bound)
    {
        if (bound.MayUseBuffers)
        {
            Queue.WaitForBufferJobs();
        }

        bound.Attach(Session);
        bound.Execute();
    }

    internal override Task RunAsync(Launch launch)
    {
        BoundLaunch bound = BoundLaunch.Bind(launch);
        try
        {
            bound.Attach(Session);

            // The runtime refuses such a launch at once, and on this thread the stack tells the program's line.
            if (!HasFeatures(bound.Plan.Interface->Features))
            {
                bound.Execute();
            }
        }
        catch
        {
            bound.Dispose();
            throw;
        }

        return Queue.Run(Finish, bound.MayUseBuffers);

        void Finish()
        {
            using (bound)
            {
                launch.Watch!.Cancel.ThrowIfCancellationRequested();
                bound.Execute();
            }
        }
    }

    internal override BufferStorage AllocateStorage(in BufferRequest request) =>
        new VulkanStorage(Session, request.Size, request.Kind);

    private static long ReadMemoryLimit()
    {
        const string Variable = "CIL2SPV_MEMORY_LIMIT";
        string? text = Environment.GetEnvironmentVariable(Variable);
        if (string.IsNullOrEmpty(text))
        {
            return 0;
        }

        return int.TryParse(text, System.Globalization.CultureInfo.InvariantCulture, out int mebibytes) && mebibytes > 0
            ? (long)mebibytes << 20
            : throw new GpuException($"{Variable} is \"{text}\", but must be a positive number of mebibytes.");
    }

    // In a fresh process each takes tens of milliseconds: the one in the JIT, the other in the driver.
    private BoundLaunch BindWhileOpening(in Launch launch)
    {
        var opener = new Thread(TryOpen) { Name = "Cil2Spv: opening" };
        opener.Start();
        return BoundLaunch.Bind(launch);
    }

    private void TryOpen()
    {
        try
        {
            Open();
        }
        catch (GpuException)
        {
            // The launch tries again, and reports it.
        }
    }

    private Session Open()
    {
        lock (gate)
        {
            if (session is not { IsLost: false })
            {
                nint opened;
                NativeError error;
                var options = new DeviceOptions { MemoryLimit = memoryLimit };
                if (Runtime.OpenDevice(context, index, &options, &opened, &error) != Status.Ok)
                {
                    throw new GpuException($"{Name} cannot be opened: {Runtime.Text(error.Message)}")
                    {
                        AllowsAnotherDevice = true,
                    };
                }

                session = new Session(this, new DeviceHandle(opened));
            }

            return session;
        }
    }
}
