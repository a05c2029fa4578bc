using Cil2Spv.CompilerServices;

namespace Cil2Spv.Launching;

/// <summary>
/// One call of a delegate or of a named kernel. The pointers of the latter lead into the launcher's stack frame, so any
/// thread may use them until the launcher returns.
/// </summary>
internal unsafe struct Launch
{
    public Grid Grid;
    public LaunchWatch? Watch;

    public Delegate? Body;

    public KernelMethod? Method;
    public KernelArgument* Arguments;
    public void* Call;
    public delegate*<void*, long, long, long, long, ref long, void> RunCall;

    public Launch(Grid grid, Delegate body)
    {
        ArgumentNullException.ThrowIfNull(body);
        if (!body.HasSingleTarget)
        {
            throw new ArgumentException("A kernel is one method; this delegate calls several.", nameof(body));
        }

        Grid = grid;
        Body = body;
    }

    public readonly KernelMethod Kernel => Method ?? KernelMethod.Of(Body!);
}
