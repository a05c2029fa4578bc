using System.Diagnostics;
using Cil2Spv.Cpu;
using Cil2Spv.HostData;
using Cil2Spv.Kernels;
using Cil2Spv.Launching;
using Cil2Spv.Native;
using Cil2Spv.Vulkan;

namespace Cil2Spv.Combining;

/// <summary>
/// The members of a combination that are fit for one kernel. It runs the kernel's launches in the ways that a
/// <see cref="Balancer"/> chooses, and tells that how long they took.
/// </summary>
internal sealed class Crew
{
    private const int RaceParts = 256;

    private readonly GpuDevice[] members;
    private readonly Worker[] workers;
    private readonly int cpu;
    private readonly Balancer balancer;
    private readonly Lock gate = new();

    // How many values of the first index a group has, if the kernel uses groups.
    private readonly int groupExtent;

    public unsafe Crew(BoundLaunch bound, GpuDevice[] allMembers, Worker[] allWorkers)
    {
        NativeInterface* description = bound.Plan.Interface;
        members = FindFit(bound, allMembers);
        workers = Array.ConvertAll(members, member => allWorkers[Array.IndexOf(allMembers, member)]);
        cpu = Array.FindIndex(members, member => !member.IsVulkan);
        balancer = new Balancer(members.Length, cpu);
        groupExtent = description->UsesGroups ? description->GeneralVariant->ItemsPerGroup[description->Rank - 1] : 1;
    }

    /// <summary>Returns a streak if the kernel's next launches need not come here.</summary>
    public Streak? Run(BoundLaunch bound)
    {
        if (members.Length == 1)
        {
            members[0].Run(bound);
            return null;
        }

        long items = bound.Launch.Grid.ItemCount;
        int way = Choose(items, mayShare: bound.Launch.Grid.OuterCount / groupExtent >= members.Length);
        if (way < members.Length)
        {
            return RunAlone(bound, way);
        }

        return TryRunShared(bound, way) ? null : RunAlone(bound, Choose(items, mayShare: false));
    }

    /// <summary>
    /// Returns the time of the set-up that later launches need not repeat. If another member has to step in, the time
    /// counts as the first one's, which teaches the balancer to avoid it.
    /// </summary>
    public double RunOn(int member, in Launch launch)
    {
        for (int tried = 1; ; tried++)
        {
            try
            {
                var gpu = members[member] as VulkanDevice;
                double before = gpu?.SetupSeconds ?? 0;
                members[member].Run(launch);
                return gpu?.SetupSeconds - before ?? 0;
            }
            catch (GpuException error) when (error.AllowsAnotherDevice && tried < members.Length)
            {
                member = (member + 1) % members.Length;
            }
        }
    }

    /// <summary>
    /// Runs what the CPU has left of a launch. One device after the other is an order that the work items of any launch
    /// may have, so this needs no check.
    /// </summary>
    public double RunRest(int member, in Launch launch, long finished) =>
        RunOn(member, launch with { ShareStart = finished, ShareCount = launch.Grid.OuterCount - finished });

    public void RecordUntimed(long items, int count)
    {
        lock (gate)
        {
            balancer.RecordUntimed(items, count);
        }
    }

    private static unsafe GpuDevice[] FindFit(BoundLaunch bound, GpuDevice[] members)
    {
        // The CPU runs groups only for debugging, and has no real subgroups.
        NativeInterface* description = bound.Plan.Interface;
        bool needsGpu = description->UsesGroups || description->UsesSubgroups;
        GpuDevice[] fit = Array.FindAll(
            members,
            member => member is VulkanDevice vulkan ? vulkan.HasFeatures(description->Features) : !needsGpu);

        // The first GPU can say what it lacks. And only on one device does a seeded Random repeat its numbers.
        return fit.Length == 0 || (fit.Length > 1 && bound.Plan.UsesRandom)
            ? [fit.Concat(members).First(member => member.IsVulkan)]
            : fit;
    }

    private static double SecondsSince(long start) => (double)(Stopwatch.GetTimestamp() - start) / Stopwatch.Frequency;

    private int Choose(long items, bool mayShare)
    {
        lock (gate)
        {
            return balancer.Choose(items, mayShare);
        }
    }

    private Streak? RunAlone(BoundLaunch bound, int member) =>
        member == cpu ? RunOnCpu(bound) : RunOnGpu(bound, member);

    private GpuStreak? RunOnGpu(BoundLaunch bound, int member)
    {
        long items = bound.Launch.Grid.ItemCount,
            start = Stopwatch.GetTimestamp();
        double setup = RunOn(member, bound.Launch);
        Stint run = new Stint(items, SecondsSince(start)).Without(setup);
        return RecordAlone(bound.Plan, member, run) && run.Seconds < GpuStreak.LongestLaunchSeconds
            ? new GpuStreak(this, member, items)
            : null;
    }

    private CpuStreak? RunOnCpu(BoundLaunch bound)
    {
        ref readonly Launch launch = ref bound.Launch;
        var device = (CpuDevice)members[cpu];
        (int rival, Pace pace) = RivalOfCpu(launch.Grid.ItemCount);
        long start = Stopwatch.GetTimestamp(),
            finished = device.Run(launch, launch.Kernel, pace);
        var run = new Stint(launch.Grid.OuterSlice(0, finished).ItemCount, SecondsSince(start));
        if (finished == launch.Grid.OuterCount)
        {
            return RecordAlone(bound.Plan, cpu, run) && run.Seconds < CpuStreak.LongestLaunchSeconds
                ? new CpuStreak(this, device, launch.Kernel, run, rival, pace)
                : null;
        }

        double setup = RunRest(rival, launch, finished);
        var rest = new Stint(launch.Grid.ItemCount - run.Items, SecondsSince(start) - run.Seconds);
        lock (gate)
        {
            balancer.RecordHandOver(run, rival, rest.Without(setup));
        }

        return null;
    }

    // Returns whether the member may have a streak.
    private unsafe bool RecordAlone(KernelPlan plan, int member, Stint run)
    {
        // Without binding a launch, nothing tells which module it takes, or whether it has captured a buffer.
        bool isAlwaysAlike = plan.Interface->BindingCount == 0 && !plan.MayHoldBuffers && !plan.HasDevicePool;
        lock (gate)
        {
            balancer.RecordAlone(member, run);
            return isAlwaysAlike && balancer.IsSettledOn(member, run.Items);
        }
    }

    private (int Member, Pace Pace) RivalOfCpu(long items)
    {
        lock (gate)
        {
            return balancer.RivalOfCpu(items);
        }
    }

    private bool TryRunShared(BoundLaunch bound, int way)
    {
        long start = Stopwatch.GetTimestamp(),
            items = bound.Launch.Grid.ItemCount;
        long[] ends = FindEnds(bound.Launch.Grid, way);
        if (!SplitCheck.Allows(bound, ends))
        {
            lock (gate)
            {
                balancer.RecordRefusal(items, SecondsSince(start));
            }

            return false;
        }

        var shared = new SharedRun(bound.Launch, members.Length, ends, (member, share) => RunOn(member, share));
        shared.Run(workers, local: Math.Max(cpu, 0));
        lock (gate)
        {
            if (way == balancer.Race)
            {
                balancer.RecordRace(items, shared.LaterParts);
            }
            else
            {
                balancer.RecordShared(items, shared.FirstParts, SecondsSince(start) - shared.SetupSeconds);
            }
        }

        return true;
    }

    private long[] FindEnds(in Grid grid, int way)
    {
        long unit = groupExtent > 1 ? groupExtent : grid.CutStep,
            units = grid.OuterCount / unit;
        long[] ends;
        if (way == balancer.Race)
        {
            ends = new long[Math.Min(units, Math.Max(RaceParts, members.Length))];
            for (int part = 0; part < ends.Length; part++)
            {
                ends[part] = (long)((Int128)units * (part + 1) / ends.Length);
            }
        }
        else
        {
            lock (gate)
            {
                ends = balancer.ShareEnds(grid.ItemCount, units);
            }
        }

        return [.. ends[..^1].Select(end => end * unit), grid.OuterCount];
    }
}
