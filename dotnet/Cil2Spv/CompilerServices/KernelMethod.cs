using System.Collections.Concurrent;
using System.ComponentModel;
using System.Reflection;
using System.Runtime.CompilerServices;
using Cil2Spv.Launching;

namespace Cil2Spv.CompilerServices;

/// <summary>A launcher's arguments, with the loop that runs its kernel on the CLR.</summary>
[EditorBrowsable(EditorBrowsableState.Never)]
public interface IKernelCall
{
    /// <summary>Runs a row's work items in order, setting <paramref name="current"/> to the last index before each.</summary>
    void Run(long z, long y, long start, long stop, ref long current);
}

/// <summary>A method that runs as a kernel. Generated launchers keep one for each kernel and set of type arguments.</summary>
[EditorBrowsable(EditorBrowsableState.Never)]
public sealed class KernelMethod
{
    private static readonly ConcurrentDictionary<MethodInfo, KernelMethod> Known = new();

    private KernelMethod(MethodInfo info) => Info = info;

    internal MethodInfo Info { get; }

    /// <summary>The method that <paramref name="kernel"/> calls.</summary>
    public static KernelMethod Of(Delegate kernel)
    {
        ArgumentNullException.ThrowIfNull(kernel);
        MethodInfo info = kernel.Method;
        return Known.TryGetValue(info, out KernelMethod? known) ? known : Known.GetOrAdd(info, new KernelMethod(info));
    }
}
