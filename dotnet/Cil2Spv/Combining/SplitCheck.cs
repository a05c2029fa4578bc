using Cil2Spv.HostData;
using Cil2Spv.Memory;
using Cil2Spv.Native;

namespace Cil2Spv.Combining;

/// <summary>
/// Asks the runtime whether a launch may be cut at some values of its first index, without running it.
/// </summary>
internal sealed unsafe class SplitCheck(long[] ends) : LaunchTarget
{
    private bool isSafe = true;

    /// <summary>
    /// Whether parts that end at <paramref name="ends"/> may run at once. The launch must not use buffers.
    /// </summary>
    public static bool Allows(BoundLaunch bound, long[] ends)
    {
        var check = new SplitCheck(ends);
        bound.Attach(check);
        bound.Execute();
        return check.isSafe;
    }

    public override MemoryHandle Resolve(BufferView buffer) =>
        throw new InvalidOperationException("A launch with buffers is never split.");

    // Any two parts lie on different sides of some cut, so safe cuts make safe parts.
    public override void Accept(BoundLaunch bound, NativeLaunch* launch)
    {
        for (int part = 0; isSafe && part < ends.Length - 1; part++)
        {
            isSafe = Runtime.CanSplit(launch, ends[part]) != 0;
        }
    }
}
