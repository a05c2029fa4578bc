using System.Runtime.CompilerServices;
using Cil2Spv.Vulkan;

namespace Cil2Spv.Queries;

/// <summary>
/// An int on a Vulkan device that is zero when a launch starts. Each device keeps one that the last launch has left at
/// zero, since clearing a new one takes a command of its own.
/// </summary>
internal sealed class LaunchCounter : IDisposable
{
    private static readonly ConditionalWeakTable<Session, StrongBox<Scratch<int>?>> Spares = [];

    private readonly StrongBox<Scratch<int>?> spare;
    private bool isZero;

    public LaunchCounter(GpuDevice device)
    {
        spare = Spares.GetOrCreateValue(((VulkanDevice)device).Session);
        Buffer = Interlocked.Exchange(ref spare.Value, null) ?? new Scratch<int>(device, 1, BufferKind.Zeroed);
    }

    public Scratch<int> Buffer { get; }

    public void MarkAsZero() => isZero = true;

    public void Dispose() => (isZero ? Interlocked.Exchange(ref spare.Value, Buffer) : Buffer)?.Dispose();
}
