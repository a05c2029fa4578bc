using System.Runtime.CompilerServices;
using Cil2Spv.Memory;
using Cil2Spv.Vulkan;

namespace Cil2Spv.Queries;

/// <summary>
/// Ints on a Vulkan device that are zero when a launch starts, and one more that counts its finished groups. Each
/// device keeps those that the last launch has set back to zero, since clearing new ones takes a command of its own.
/// </summary>
internal sealed class Zeros : IDisposable
{
    public const int Count = 1024;

    private static readonly ConditionalWeakTable<Session, StrongBox<Scratch<int>?>> Spares = [];

    private readonly StrongBox<Scratch<int>?> spare;
    private bool areZero;

    public Zeros(GpuDevice device)
    {
        spare = Spares.GetOrCreateValue(((VulkanDevice)device).Session);
        Buffer = Interlocked.Exchange(ref spare.Value, null) ?? new Scratch<int>(device, Count + 1, BufferKind.Zeroed);
    }

    public Scratch<int> Buffer { get; }

    /// <summary>
    /// In a kernel, whether all other groups have got here. If so, this one sees what their first work items stored.
    /// The whole group calls it, once.
    /// </summary>
    public static bool IsLastGroup(object buffer, int groups, int lane, ref int shared)
    {
        if (lane == 0)
        {
            ref int finished = ref Sequence.At<int>(buffer, Count);
            shared = Interlocked.Increment(ref finished);
            if (shared == groups)
            {
                finished = 0;
            }
        }

        Workgroup.Barrier();
        return shared == groups;
    }

    /// <summary>Call after a launch that has ended without an exception.</summary>
    public void MarkAsZero() => areZero = true;

    public void Dispose() => (areZero ? Interlocked.Exchange(ref spare.Value, Buffer) : Buffer)?.Dispose();
}
