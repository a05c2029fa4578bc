using System.ComponentModel;

namespace Cil2Spv.CompilerServices;

/// <summary>
/// Marks a generated launcher, so that the compiler finds a generic kernel's type arguments at calls to it.
/// </summary>
/// <param name="kernelType">The class that declares the kernel.</param>
/// <param name="kernelName">The kernel's name.</param>
[EditorBrowsable(EditorBrowsableState.Never)]
[AttributeUsage(AttributeTargets.Method, Inherited = false)]
public sealed class GpuLauncherAttribute(Type kernelType, string kernelName) : Attribute
{
    /// <summary>The class that declares the kernel.</summary>
    public Type KernelType { get; } = kernelType;

    /// <summary>The kernel's name.</summary>
    public string KernelName { get; } = kernelName;
}
