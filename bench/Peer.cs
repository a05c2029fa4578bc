using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using ILGPU;
using ILGPU.Runtime;
using ILGPU.Runtime.CPU;
using ILGPU.Runtime.Cuda;

namespace Bench;

/// <summary>An ILGPU accelerator at its highest optimisation level, with ILGPU.Algorithms for its math.</summary>
sealed class Peer(Context context, Accelerator accelerator) : IDisposable
{
    public const string Name = "ILGPU";

    // ILGPU imports "cuda", a name that only the CUDA toolkit installs. The driver's own file has a version.
    static Peer() => NativeLibrary.SetDllImportResolver(typeof(Context).Assembly, (name, _, _) =>
        name == "cuda" && NativeLibrary.TryLoad("libcuda.so.1", out nint library) ? library : 0);

    public Accelerator Accelerator => accelerator;

    /// <summary>Returns null without a CUDA device.</summary>
    public static Peer? OpenCuda(bool withMath = true, bool libDevice = false)
    {
        Context.Builder builder = Context.Create().Cuda();
        if (libDevice) builder.LibDevice();
        return Open(withMath ? AddMath(builder) : builder, AcceleratorType.Cuda);
    }

    public static Peer? OpenEmulator() => Open(AddMath(Context.Create().CPU()), AcceleratorType.CPU);

    // Apart, so that a cold start does not load ILGPU.Algorithms.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static Context.Builder AddMath(Context.Builder builder) => builder.EnableAlgorithms();

    static Peer? Open(Context.Builder builder, AcceleratorType type)
    {
        Context context = builder.Optimize(OptimizationLevel.O2).ToContext();
        if (context.Devices.FirstOrDefault(candidate => candidate.AcceleratorType == type) is Device device)
            return new Peer(context, device.CreateAccelerator(context));
        context.Dispose();
        return null;
    }

    public void Dispose()
    {
        accelerator.Dispose();
        context.Dispose();
    }
}
