using Cil2Spv.Cpu;
using Cil2Spv.Kernels;
using Cil2Spv.Launching;

namespace Cil2Spv.Combining;

/// <summary>
/// Sends a kernel's next launches straight to one member, where they take so little time that binding their data twice
/// and asking the balancer would be a good part of it. Threads may race for its count, which only moves its end.
/// </summary>
internal abstract class Streak(int length)
{
    private int launchesLeft = length;

    /// <summary>Runs the launch if the streak covers it, and returns whether it does.</summary>
    public bool TryRun(in Launch launch)
    {
        if (launchesLeft <= 0 || !Covers(launch.Grid.ItemCount) || launch.HasBufferArgument())
        {
            return false;
        }

        if (!Run(launch, isLast: --launchesLeft == 0))
        {
            launchesLeft = 0;
        }

        return true;
    }

    protected abstract bool Covers(long items);

    /// <summary>Returns whether the streak may go on.</summary>
    protected abstract bool Run(in Launch launch, bool isLast);
}

/// <summary>Takes launches up to a size, and ends early if the CPU misses its pace.</summary>
internal sealed class CpuStreak(Crew crew, CpuDevice cpu, KernelMethod kernel, Stint usual, int rival, Pace pace)
    : Streak((int)(Seconds / Math.Max(usual.Seconds, 1e-6)))
{
    public const double LongestLaunchSeconds = 20e-6;
    private const double Seconds = 1e-3;

    protected override bool Covers(long items) => items <= usual.Items;

    protected override bool Run(in Launch launch, bool isLast)
    {
        long finished = cpu.Run(launch, kernel, pace);
        if (finished < launch.Grid.OuterCount)
        {
            crew.RunRest(rival, launch, finished);
            return false;
        }

        return true;
    }
}

/// <summary>Takes launches of one size. Their time counts towards the other members' trials.</summary>
internal sealed class GpuStreak(Crew crew, int member, long usualItems) : Streak(Length)
{
    public const double LongestLaunchSeconds = 100e-6;
    private const int Length = 15;

    protected override bool Covers(long items) => items == usualItems;

    protected override bool Run(in Launch launch, bool isLast)
    {
        crew.RunOn(member, launch);
        if (isLast)
        {
            crew.RecordUntimed(usualItems, Length);
        }

        return true;
    }
}
