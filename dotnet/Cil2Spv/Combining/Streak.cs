using Cil2Spv.Kernels;
using Cil2Spv.Launching;

namespace Cil2Spv.Combining;

/// <summary>
/// Sends a kernel's next launches straight to the CPU, where they take so little time that binding their data and
/// asking the balancer would be a good part of it. It ends early if the CPU misses its pace. Threads may race for its
/// count, which only moves that end.
/// </summary>
internal sealed class Streak(Crew crew, KernelMethod kernel, long mostItems, int rival, Pace pace)
{
    public const double LongestLaunchSeconds = 20e-6;

    private int launchesLeft = 64;

    /// <summary>Runs the launch if the streak covers it, and returns whether it does.</summary>
    public bool TryRun(in Launch launch)
    {
        if (launchesLeft <= 0 || launch.Grid.ItemCount > mostItems || launch.HasBufferArgument())
        {
            return false;
        }

        launchesLeft--;
        if (!crew.StartOnCpu(launch, kernel, rival, pace))
        {
            launchesLeft = 0;
        }

        return true;
    }
}
