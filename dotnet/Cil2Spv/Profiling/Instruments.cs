using System.Diagnostics;
using System.Diagnostics.Metrics;

namespace Cil2Spv.Profiling;

/// <summary>What some launches of one kernel cost. Times are in seconds, and transfers in bytes.</summary>
internal readonly record struct KernelCost(
    long Launches,
    double DeviceTime,
    double TransferTime,
    long Uploaded,
    long Downloaded)
{
    public static KernelCost operator +(KernelCost left, KernelCost right) =>
        new(
            left.Launches + right.Launches,
            left.DeviceTime + right.DeviceTime,
            left.TransferTime + right.TransferTime,
            left.Uploaded + right.Uploaded,
            left.Downloaded + right.Downloaded);
}

/// <summary>The meter and the activity source, both named Cil2Spv. docs/devices.md lists what they report.</summary>
internal static class Instruments
{
    public const string KernelTag = "cil2spv.kernel", DeviceTag = "cil2spv.device";

    public static readonly ActivitySource Source = new("Cil2Spv");

    private static readonly Meter Meter = new("Cil2Spv");

    public static readonly Counter<long> Launches = Meter.CreateCounter<long>(
        "cil2spv.launches",
        "{launch}",
        "Finished launches");
    public static readonly Counter<double> DeviceTime = Meter.CreateCounter<double>(
        "cil2spv.device.time",
        "s",
        "Time spent running kernels");
    public static readonly Counter<double> TransferTime = Meter.CreateCounter<double>(
        "cil2spv.transfer.time",
        "s",
        "Time spent moving launches' host data");
    public static readonly Counter<long> Uploaded = Meter.CreateCounter<long>(
        "cil2spv.uploaded",
        "By",
        "Host data that launches sent to a device");
    public static readonly Counter<long> Downloaded = Meter.CreateCounter<long>(
        "cil2spv.downloaded",
        "By",
        "Host data that launches brought back");

    public static bool HasListeners =>
        Launches.Enabled
        || DeviceTime.Enabled
        || TransferTime.Enabled
        || Uploaded.Enabled
        || Downloaded.Enabled
        || Source.HasListeners();

    public static void Record(string kernel, string device, KernelCost cost)
    {
        var tags = new TagList { { KernelTag, kernel }, { DeviceTag, device } };
        Launches.Add(cost.Launches, tags);
        DeviceTime.Add(cost.DeviceTime, tags);
        TransferTime.Add(cost.TransferTime, tags);
        Uploaded.Add(cost.Uploaded, tags);
        Downloaded.Add(cost.Downloaded, tags);
        ProfileSummary.Add(kernel, device, cost);
    }
}
