using System.Runtime.InteropServices;
using Cil2Spv.Vulkan;

// Tests share the device's queue, its faults and the process's listeners.
[assembly: CollectionBehavior(DisableTestParallelization = true)]

namespace Cil2Spv.Tests;

public static class TestDevices
{
    public static GpuDevice FirstGpu =>
        Gpu.Devices.Count > 0 ? Gpu.Devices[0] : throw new InvalidOperationException("The tests need a Vulkan device.");

    public static GpuDevice Named(string name) =>
        name switch
        {
            "vulkan" => FirstGpu,
            "cpu" => Gpu.Cpu,
            "single" => Gpu.SingleCpu,
            _ => Gpu.Combine(FirstGpu, Gpu.Cpu),
        };

    public static int[] Count(int length, int first = 0) => [.. Enumerable.Range(first, length)];

    public static T[] Noise<T>(int length)
        where T : unmanaged
    {
        var values = new T[length];
        new Random(length).NextBytes(MemoryMarshal.AsBytes(values.AsSpan()));
        return values;
    }

    internal static VulkanDevice PrivateGpu(long memoryLimit = 0) =>
        ((VulkanDevice)FirstGpu).OpenSeparately(memoryLimit);
}

/// <summary>Progress that is handled at once, on the thread that reports it.</summary>
internal sealed class Callback(Action<double> report) : IProgress<double>
{
    public void Report(double value) => report(value);
}

public sealed class OnDevicesAttribute : Xunit.Sdk.DataAttribute
{
    /// <summary>Whether the test also runs on a combination of the Vulkan device and the CPU.</summary>
    public bool Combined { get; set; }

    public override IEnumerable<object[]> GetData(System.Reflection.MethodInfo testMethod) =>
        Combined ? [["vulkan"], ["cpu"], ["single"], ["combined"]] : [["vulkan"], ["cpu"], ["single"]];
}
