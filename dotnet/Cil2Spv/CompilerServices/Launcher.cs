using System.ComponentModel;
using System.Runtime.CompilerServices;
using Cil2Spv.Kernels;
using Cil2Spv.Launching;

namespace Cil2Spv.CompilerServices;

/// <summary>A launcher's arguments, with the loop that runs its kernel on the CLR.</summary>
[EditorBrowsable(EditorBrowsableState.Never)]
public interface IKernelCall
{
    /// <summary>
    /// Runs a row's work items in order, setting <paramref name="current"/> to the last index before each.
    /// </summary>
    void Run(long z, long y, long start, long stop, ref long current);
}

/// <summary>Launches a named kernel. Generated code keeps one for each kernel and set of type arguments.</summary>
[EditorBrowsable(EditorBrowsableState.Never)]
public sealed unsafe class Launcher
{
    private readonly KernelMethod method;

    /// <summary>Makes the launcher of the method that <paramref name="kernel"/> calls.</summary>
    public Launcher(Delegate kernel)
    {
        ArgumentNullException.ThrowIfNull(kernel);
        method = KernelMethod.Of(kernel);
    }

    /// <summary>
    /// Launches the kernel from index 0. Extents beyond its rank are 1, and <paramref name="arguments"/> refer to the
    /// fields of <paramref name="call"/>.
    /// </summary>
    public void Launch<TCall>(
        GpuDevice device,
        long depth,
        long rows,
        long columns,
        scoped ref TCall call,
        scoped ReadOnlySpan<KernelArgument> arguments)
        where TCall : struct, IKernelCall, allows ref struct
    {
        ArgumentNullException.ThrowIfNull(device);
        fixed (KernelArgument* first = arguments)
        {
            var launch = new Launch
            {
                Grid = Grid.Of(method.Parameters.Length - arguments.Length, depth, rows, columns),
                Method = method,
                Arguments = (nint*)first,
                Call = Unsafe.AsPointer(ref call),
                RunCall = &RunCall<TCall>,
            };
            device.Submit(launch);
        }
    }

    private static void RunCall<TCall>(void* call, long z, long y, long start, long stop, ref long current)
        where TCall : struct, IKernelCall, allows ref struct =>
        Unsafe.AsRef<TCall>(call).Run(z, y, start, stop, ref current);
}
