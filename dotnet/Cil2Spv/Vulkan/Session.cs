using System.Runtime.CompilerServices;
using Cil2Spv.HostData;
using Cil2Spv.Memory;
using Cil2Spv.Modules;
using Cil2Spv.Native;
using Cil2Spv.Printing;
using Cil2Spv.Profiling;

namespace Cil2Spv.Vulkan;

/// <summary>
/// A device from its opening until its loss: launches, waits, and the runtime's failures as exceptions.
/// </summary>
[SkipLocalsInit]
internal sealed unsafe class Session(VulkanDevice device, DeviceHandle handle) : LaunchTarget
{
    private volatile bool isProfiling;
    private Printer? printer;

    public VulkanDevice Device { get; } = device;

    public DeviceHandle Handle { get; } = handle;

    public MemoryLedger Ledger { get; } = new(device.MemorySize / 8);

    public bool IsLost { get; private set; }

    public DeviceCounters Counters
    {
        get
        {
            DeviceCounters counters;
            Runtime.ReadCounters(Handle, &counters);
            return counters;
        }
    }

    public void Synchronize()
    {
        NativeError error;
        CheckWait(Runtime.Synchronize(Handle, &error), &error);
    }

    public void Wait(ulong mark)
    {
        NativeError error;
        CheckWait(Runtime.Wait(Handle, mark, &error), &error);
    }

    public override MemoryHandle Resolve(BufferView buffer)
    {
        buffer.CheckUsableOn(Device);
        return ((VulkanStorage)buffer.Storage).Memory;
    }

    public override void Accept(BoundLaunch bound, NativeLaunch* launch)
    {
        if (Telemetry.IsOn || isProfiling)
        {
            LaunchProfiled(bound, launch);
        }
        else
        {
            Launch(bound, launch);
        }
    }

    public void Check(Status status, NativeError* error)
    {
        if (status != Status.Ok)
        {
            throw Failure(status, error);
        }
    }

    /// <summary>As <see cref="Check"/>, after a call that may have finished launches.</summary>
    public void CheckWait(Status status, NativeError* error)
    {
        if (isProfiling)
        {
            PublishProfiles(null);
        }

        printer?.Flush();
        Check(status, error);
    }

    /// <summary>Frees the buffers that nobody disposed, and those that wait for asynchronous calls.</summary>
    public void ReclaimBuffers()
    {
        Device.Queue.WaitForAllJobs();
        GC.Collect();
        GC.WaitForPendingFinalizers();
    }

    /// <summary>
    /// Waits for the queue, so that the summary at exit includes it. Faults no longer have anyone to go to.
    /// </summary>
    public void FlushProfiles()
    {
        _ = Runtime.Synchronize(Handle, null);
        PublishProfiles(null);
    }

    private void Launch(BoundLaunch bound, NativeLaunch* launch)
    {
        if (bound.Plan.Prints)
        {
            ExpectOutput(bound.Plan.Module);
        }

        NativeError error;
        Status status = TryLaunch(bound, launch, &error);
        if (status == Status.OutOfMemory && error.HasChangedData == 0)
        {
            ReclaimBuffers();
            status = TryLaunch(bound, launch, &error);
        }

        if (printer is not null && bound.Waits)
        {
            printer.Flush();
        }

        Check(status, &error);
    }

    private Status TryLaunch(BoundLaunch bound, NativeLaunch* launch, NativeError* error) =>
        bound.Launch.Watch is { IsObserved: true }
            ? ProgressRelay.Launch(Handle, bound.Launch, launch, error)
            : Runtime.Launch(Handle, launch, error);

    private void ExpectOutput(KernelModule module) =>
        LazyInitializer.EnsureInitialized(ref printer, () => new Printer(Handle)).Expect(module);

    private void LaunchProfiled(BoundLaunch bound, NativeLaunch* launch)
    {
        bool wanted = Telemetry.IsOn;
        if (isProfiling != wanted)
        {
            isProfiling = wanted;
            Runtime.SetProfiling(Handle, wanted ? 1 : 0);
            ProfileSummary.FlushAtExit(FlushProfiles);
        }

        using var activity = new LaunchActivity(bound.Plan.Module.Label, Device.Name, bound.Launch.Share.ItemCount);
        try
        {
            Launch(bound, launch);
        }
        catch (Exception error)
        {
            activity.Fail(error);
            throw;
        }
        finally
        {
            // What is known of a queued launch is only that it has begun.
            PublishProfiles(bound.Waits ? activity : null);
        }
    }

    private void PublishProfiles(LaunchActivity? activity)
    {
        const int Capacity = 16;
        NativeProfile* profiles = stackalloc NativeProfile[Capacity];
        for (int count = Capacity; count == Capacity;)
        {
            count = Runtime.TakeProfiles(Handle, profiles, Capacity);
            foreach (NativeProfile profile in new ReadOnlySpan<NativeProfile>(profiles, count))
            {
                var cost = new KernelCost(
                    profile.Launches,
                    profile.DeviceNanoseconds * 1e-9,
                    profile.TransferNanoseconds * 1e-9,
                    profile.Uploaded,
                    profile.Downloaded);
                string kernel = KernelModule.FromTag(profile.Tag).Label;
                Instruments.Record(kernel, Device.Name, cost);
                activity?.Describe(kernel, cost);
            }
        }
    }

    private Exception Failure(Status status, NativeError* error)
    {
        string message = Runtime.Text(error->Message);
        switch (status)
        {
            case Status.Fault:
                return KernelModule.FromTag(error->Tag).Fault(error);
            case Status.BadArgument:
                return new ArgumentException(message);
            case Status.DeviceLost:
                IsLost = true;
                return new GpuException(
                    $"{Device.Name} was lost, and its buffers with it: {message}. The next call opens it again.");
            default:
                string site = status == Status.Unsupported ? CallSite.Describe() : "";
                return new GpuException($"{Device.Name}: {message}{site}")
                {
                    AllowsAnotherDevice =
                        status is Status.OutOfMemory or Status.Unsupported && error->HasChangedData == 0,
                };
        }
    }
}
