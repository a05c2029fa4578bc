using Cil2Spv.Kernels;
using Cil2Spv.Memory;

namespace Cil2Spv.Launching;

/// <summary>
/// One call of a delegate or of a named kernel. The pointers of the latter lead into the launcher's stack frame, so any
/// thread may use them until the launcher returns.
/// </summary>
internal unsafe struct Launch
{
    public Grid Grid;
    public LaunchWatch? Watch;

    /// <summary>Unless the count is 0, the values of the first index that this device runs.</summary>
    public long ShareStart, ShareCount;

    /// <summary>Whether it must finish before it returns, also if it could be queued.</summary>
    public bool Waits;

    public Delegate? Body;

    public KernelMethod? Method;

    /// <summary>The address of each argument that follows the indices.</summary>
    public nint* Arguments;
    public void* Call;
    public delegate*<void*, long, long, long, long, ref long, void> RunCall;

    public Launch(Grid grid, Delegate body)
    {
        ArgumentNullException.ThrowIfNull(body);
        KernelMethod.ThrowIfMulticast(body);
        Grid = grid;
        Body = body;
    }

    public readonly KernelMethod Kernel => Method ?? KernelMethod.Of(Body!);

    /// <summary>The work items that this device runs.</summary>
    public readonly Grid Share => ShareCount == 0 ? Grid : Grid.OuterSlice(ShareStart, ShareCount);

    /// <summary>The buffer that a launcher passed for this parameter of the kernel, counting the indices.</summary>
    public readonly BufferView? BufferAt(int position) =>
        PathValue.At(null, Arguments[position - Grid.Rank], Method!.Parameters[position]).Buffer;

    public readonly bool HasBufferArgument()
    {
        for (int position = Grid.Rank; position < Method?.Parameters.Length; position++)
        {
            if (BufferAt(position) is not null)
            {
                return true;
            }
        }

        return false;
    }
}
