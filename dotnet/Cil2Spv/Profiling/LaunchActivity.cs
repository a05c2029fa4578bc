using System.Diagnostics;

namespace Cil2Spv.Profiling;

/// <summary>The activity of one launch call, if anyone listens.</summary>
internal sealed class LaunchActivity(string kernel, string device, long itemCount) : IDisposable
{
    private readonly Activity? activity = Instruments
        .Source.StartActivity(kernel)
        ?.SetTag(Instruments.KernelTag, kernel)
        .SetTag(Instruments.DeviceTag, device)
        .SetTag("cil2spv.work_items", itemCount);

    /// <summary>Adds a cost that became known during the call, if it is that of one launch of this kernel.</summary>
    public void Describe(string costKernel, KernelCost cost)
    {
        if (costKernel == kernel && cost.Launches == 1)
        {
            activity
                ?.SetTag(Instruments.DeviceTime.Name, cost.DeviceTime)
                .SetTag(Instruments.TransferTime.Name, cost.TransferTime)
                .SetTag(Instruments.Uploaded.Name, cost.Uploaded)
                .SetTag(Instruments.Downloaded.Name, cost.Downloaded);
        }
    }

    public void Fail(Exception error) =>
        activity?.SetStatus(ActivityStatusCode.Error, error.Message).SetTag("error.type", error.GetType().FullName);

    public void Dispose() => activity?.Dispose();
}

/// <summary>Measures a launch on the CPU by the host's clock, from its construction to its disposal.</summary>
internal sealed class CpuMeasurement(string kernel, string device, long itemCount) : IDisposable
{
    private readonly LaunchActivity activity = new(kernel, device, itemCount);
    private readonly long start = Stopwatch.GetTimestamp();

    public void Fail(Exception error) => activity.Fail(error);

    public void Dispose()
    {
        var cost = new KernelCost(1, Stopwatch.GetElapsedTime(start).TotalSeconds, 0, 0, 0);
        Instruments.Record(kernel, device, cost);
        activity.Describe(kernel, cost);
        activity.Dispose();
    }
}
