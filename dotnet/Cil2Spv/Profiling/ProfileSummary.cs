using System.Globalization;

namespace Cil2Spv.Profiling;

/// <summary>With CIL2SPV_PROFILE set, adds up each kernel's costs and prints them to standard error at exit.</summary>
internal static class ProfileSummary
{
    private static readonly Dictionary<(string Kernel, string Device), KernelCost> Totals = [];
    private static Action? flush;

    static ProfileSummary()
    {
        if (Telemetry.WantsSummary)
        {
            AppDomain.CurrentDomain.ProcessExit += (_, _) => Print();
        }
    }

    public static void FlushAtExit(Action flushDevice)
    {
        lock (Totals)
        {
            flush += Telemetry.WantsSummary ? flushDevice : null;
        }
    }

    public static void Add(string kernel, string device, KernelCost cost)
    {
        if (Telemetry.WantsSummary)
        {
            lock (Totals)
            {
                Totals[(kernel, device)] = Totals.GetValueOrDefault((kernel, device)) + cost;
            }
        }
    }

    /// <summary>Writes a table with the costliest kernel first.</summary>
    public static void Write(
        TextWriter writer,
        IEnumerable<KeyValuePair<(string Kernel, string Device), KernelCost>> totals)
    {
        writer.WriteLine(
            $"{"launches",9} {"device ms",11} {"transfer ms",11} {"bytes up",14} {"bytes down",14}  kernel, device");
        foreach (
            ((string kernel, string device), KernelCost cost) in totals.OrderByDescending(row =>
                row.Value.DeviceTime + row.Value.TransferTime))
        {
            writer.WriteLine(
                string.Create(
                    CultureInfo.InvariantCulture,
                    $"{cost.Launches,9} {cost.DeviceTime * 1e3,11:F3} {cost.TransferTime * 1e3,11:F3} "
                        + $"{cost.Uploaded,14} {cost.Downloaded,14}  {kernel}, {device}"));
        }
    }

    private static void Print()
    {
        flush?.Invoke();
        lock (Totals)
        {
            Write(Console.Error, Totals);
        }
    }
}
