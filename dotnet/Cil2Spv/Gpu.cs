using Cil2Spv.Combining;
using Cil2Spv.Cpu;

namespace Cil2Spv;

/// <summary>The machine's devices, and parallel loops on the default one.</summary>
public static class Gpu
{
    /// <summary>
    /// The device that <c>CIL2SPV_DEVICE</c> names, else the best hardware GPU, else <see cref="Cpu"/>.
    /// </summary>
    /// <exception cref="GpuException"><c>CIL2SPV_DEVICE</c> matches no device.</exception>
    public static GpuDevice Default => DeviceList.Default;

    /// <summary>The Vulkan devices, best first and software drivers last. Empty on a machine without Vulkan.</summary>
    public static IReadOnlyList<GpuDevice> Devices => DeviceList.Vulkan;

    /// <summary>Runs the C# itself, on all cores.</summary>
    public static GpuDevice Cpu => CpuDevice.AllCores;

    /// <summary>Runs the C# itself, in order, on the calling thread.</summary>
    public static GpuDevice SingleCpu => CpuDevice.CallingThread;

    /// <summary>The combination of the hardware GPUs, or <see cref="Default"/> if there are none.</summary>
    public static GpuDevice AllGpus => DeviceList.AllGpus;

    /// <summary>The combination of the hardware GPUs and <see cref="Cpu"/>.</summary>
    public static GpuDevice Everything => DeviceList.Everything;

    /// <summary>True inside compiled SPIR-V, false on the CLR.</summary>
    public static bool IsOnDevice => false;

    /// <summary>
    /// A device that shares each launch between <paramref name="devices"/> by their measured speed, with one device's
    /// results. A launch that cannot be split safely runs on one of them. Its buffers are on the first.
    /// </summary>
    /// <exception cref="ArgumentException">There are no devices.</exception>
    public static GpuDevice Combine(params GpuDevice[] devices) => CombinedDevice.Of(devices);

    /// <inheritdoc cref="GpuDevice.For(int, int, Action{int})"/>
    public static void For(int from, int to, [GpuKernel] Action<int> body) => Default.For(from, to, body);

    /// <inheritdoc cref="GpuDevice.For(long, long, Action{long})"/>
    public static void For(long from, long to, [GpuKernel] Action<long> body) => Default.For(from, to, body);

    /// <inheritdoc cref="GpuDevice.For(int, int, Action{int}, IProgress{double}, CancellationToken)"/>
    public static void For(
        int from,
        int to,
        [GpuKernel] Action<int> body,
        IProgress<double>? progress,
        CancellationToken cancel = default) =>
        Default.For(from, to, body, progress, cancel);

    /// <inheritdoc cref="GpuDevice.For(long, long, Action{long}, IProgress{double}, CancellationToken)"/>
    public static void For(
        long from,
        long to,
        [GpuKernel] Action<long> body,
        IProgress<double>? progress,
        CancellationToken cancel = default) =>
        Default.For(from, to, body, progress, cancel);

    /// <inheritdoc cref="GpuDevice.For2D(int, int, Action{int, int})"/>
    public static void For2D(int rows, int columns, [GpuKernel] Action<int, int> body) =>
        Default.For2D(rows, columns, body);

    /// <inheritdoc cref="GpuDevice.For2D(int, int, Action{int, int}, IProgress{double}, CancellationToken)"/>
    public static void For2D(
        int rows,
        int columns,
        [GpuKernel] Action<int, int> body,
        IProgress<double>? progress,
        CancellationToken cancel = default) =>
        Default.For2D(rows, columns, body, progress, cancel);

    /// <inheritdoc cref="GpuDevice.For3D(int, int, int, Action{int, int, int})"/>
    public static void For3D(int depth, int rows, int columns, [GpuKernel] Action<int, int, int> body) =>
        Default.For3D(depth, rows, columns, body);

    /// <inheritdoc cref="GpuDevice.For3D(int, int, int, Action{int, int, int}, IProgress{double}, CancellationToken)"/>
    public static void For3D(
        int depth,
        int rows,
        int columns,
        [GpuKernel] Action<int, int, int> body,
        IProgress<double>? progress,
        CancellationToken cancel = default) =>
        Default.For3D(depth, rows, columns, body, progress, cancel);

    /// <inheritdoc cref="GpuDevice.ForAsync(int, int, Action{int}, CancellationToken)"/>
    public static Task ForAsync(int from, int to, [GpuKernel] Action<int> body, CancellationToken cancel = default) =>
        Default.ForAsync(from, to, body, cancel);

    /// <inheritdoc cref="GpuDevice.ForAsync(long, long, Action{long}, CancellationToken)"/>
    public static Task ForAsync(
        long from,
        long to,
        [GpuKernel] Action<long> body,
        CancellationToken cancel = default) =>
        Default.ForAsync(from, to, body, cancel);

    /// <inheritdoc cref="GpuDevice.ForAsync(int, int, Action{int}, IProgress{double}, CancellationToken)"/>
    public static Task ForAsync(
        int from,
        int to,
        [GpuKernel] Action<int> body,
        IProgress<double>? progress,
        CancellationToken cancel = default) =>
        Default.ForAsync(from, to, body, progress, cancel);

    /// <inheritdoc cref="GpuDevice.ForAsync(long, long, Action{long}, IProgress{double}, CancellationToken)"/>
    public static Task ForAsync(
        long from,
        long to,
        [GpuKernel] Action<long> body,
        IProgress<double>? progress,
        CancellationToken cancel = default) =>
        Default.ForAsync(from, to, body, progress, cancel);
}
