using System.Diagnostics;
using System.Diagnostics.Metrics;
using Cil2Spv.Profiling;

namespace Cil2Spv.Tests;

public class DeviceTests
{
    [Fact]
    public void ChoosesADeviceByItsVariable()
    {
        Assert.Same(Gpu.Cpu, DeviceList.Choose("CPU"));
        Assert.Same(FirstGpu, DeviceList.Choose("vulkan"));
        Assert.Same(FirstGpu, DeviceList.Choose("0"));
        Assert.Same(FirstGpu, DeviceList.Choose(FirstGpu.Name[1..^1].ToUpperInvariant()));
        Assert.Contains(FirstGpu.Name, Assert.Throws<GpuException>(() => DeviceList.Choose("abacus")).Message);
        Assert.Throws<GpuException>(() => DeviceList.Choose("9"));
    }

    [Theory, OnDevices(Combined = true)]
    public void RunsEachItemOnce(string name)
    {
        GpuDevice device = Named(name);
        int[] line = new int[10_007];
        int[,,] cube = new int[7, 5, 3];
        for (int round = 0; round < 8; round++)
        {
            device.For(-3L, line.Length - 3L, i => line[i + 3]++);
            device.For3D(7, 5, 3, (z, y, x) => cube[z, y, x]++);
            device.For(4, 4, i => line[i]++);
        }

        Assert.Equal([8], line.Concat(cube.Cast<int>()).Distinct());
    }

    [Fact]
    public void TheCpuWakesMoreThreadsWhenAKernelBecomesHeavy()
    {
        int[] threads = new int[200];
        int milliseconds = Environment.ProcessorCount > 1 ? 50 : 0;
        var launch = new Launching.Launch(Launching.Grid.Between(0, threads.Length), (int i) =>
        {
            threads[i] = Environment.CurrentManagedThreadId;
            if (threads.Distinct().Count() == 1)
            {
                Thread.Sleep(milliseconds);
            }
        });
        launch.Kernel.CpuItemsPerSecond = 1e9;
        Array.Fill(threads, Environment.CurrentManagedThreadId);
        Gpu.Cpu.Submit(launch);
        Assert.Equal(Environment.ProcessorCount > 1, threads.Distinct().Count() > 1);
    }

    [Theory, OnDevices]
    public void ReportsToMetersAndActivities(string name)
    {
        Dictionary<string, double> totals = [];
        List<Activity> activities = [];
        using var meters = new MeterListener
        {
            InstrumentPublished = (instrument, listener) => listener.EnableMeasurementEvents(instrument),
        };
        meters.SetMeasurementEventCallback<long>(
            (instrument, value, _, _) => totals[instrument.Name] = totals.GetValueOrDefault(instrument.Name) + value);
        meters.SetMeasurementEventCallback<double>(
            (instrument, value, _, _) => totals[instrument.Name] = totals.GetValueOrDefault(instrument.Name) + value);
        meters.Start();
        using var tracer = new ActivityListener
        {
            ShouldListenTo = source => source.Name == "Cil2Spv",
            Sample = (ref ActivityCreationOptions<ActivityContext> _) => ActivitySamplingResult.AllData,
            ActivityStopped = activities.Add,
        };
        ActivitySource.AddActivityListener(tracer);

        Named(name).Raise(1000, new int[1000]);
        Assert.Equal(1, totals["cil2spv.launches"]);
        Assert.True(totals["cil2spv.device.time"] > 0);
        Assert.Equal(name == "vulkan" ? 4000 : 0, totals["cil2spv.downloaded"]);
        Assert.Equal("Basic.Raise", Assert.Single(activities).DisplayName);

        Assert.Throws<IndexOutOfRangeException>(() => Named(name).Raise(2, new int[1]));
        Assert.Equal([ActivityStatusCode.Unset, ActivityStatusCode.Error], activities.Select(each => each.Status));

        int[] values = new int[1];
        Named(name).For(0, 1, i => values[i] = 1);
        Named(name).For(0, 1, i => values[i] = 2);
        Named(name).For(0, 1, Third);
        Assert.Matches(@"\.lambda#\d+$", activities[2].DisplayName);
        Assert.NotEqual(activities[2].DisplayName, activities[3].DisplayName);
        Assert.EndsWith("Activities.Third", activities[4].DisplayName);

        // A queued launch has no times yet.
        using GpuBuffer<int> buffer = Named(name).Allocate<int>(1);
        Named(name).Raise(1, buffer);
        Assert.NotNull(activities[0].GetTagItem("cil2spv.device.time"));
        Assert.Equal(name == "vulkan", activities[^1].GetTagItem("cil2spv.device.time") is null);
        Named(name).Synchronize();

        void Third(int i) => values[i] = 3;
    }

    [Fact]
    public void TheSummaryPutsTheCostliestKernelFirst()
    {
        using var text = new StringWriter();
        ProfileSummary.Write(
            text,
            [
                new(("Cheap", "A"), new KernelCost(9, 0.001, 0, 1, 2)),
                new(("Dear", "B"), new KernelCost(1, 0.5, 0.25, 3, 4)),
            ]);
        Assert.Matches(@"\n +1 +500\.000 +250\.000 +3 +4  Dear, B\r?\n.*Cheap, A", text.ToString());
    }
}
