using Cil2Spv.Memory;
using Cil2Spv.Native;

namespace Cil2Spv.HostData;

/// <summary>Receives a launch once its host memory is pinned and its spans are complete.</summary>
internal abstract unsafe class LaunchTarget
{
    /// <summary>Makes a buffer's memory known to the runtime, and keeps it until the launch is cleared.</summary>
    public abstract MemoryHandle Resolve(BufferView buffer);

    public abstract void Accept(BoundLaunch bound, NativeLaunch* launch);
}
