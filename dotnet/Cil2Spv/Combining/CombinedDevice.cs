using System.Collections.Concurrent;
using System.Diagnostics;
using System.Numerics;
using Cil2Spv.CompilerServices;
using Cil2Spv.HostData;
using Cil2Spv.Launching;

namespace Cil2Spv.Combining;

/// <summary>
/// Several devices as one. A launch on host memory is shared between them where the module's accesses allow it; one
/// with buffers runs where they are.
/// </summary>
internal sealed class CombinedDevice : GpuDevice
{
    private const int CalibrationParts = 128;

    private static readonly List<CombinedDevice> Known = [];

    private readonly GpuDevice[] members;
    private readonly Worker[] workers;
    private readonly AsyncQueue queue;
    private readonly int firstVulkan, local;
    private readonly ConcurrentDictionary<(KernelPlan Plan, int SizeClass), Balancer> balancers = new();

    private CombinedDevice(GpuDevice[] members)
    {
        this.members = members;
        Name = string.Join(" + ", members.Select(member => member.Name));
        workers = Array.ConvertAll(members, member => new Worker($"Cil2Spv: share of {member.Name}"));
        queue = new AsyncQueue(Name);
        firstVulkan = Array.FindIndex(members, member => member.IsVulkan);
        local = Math.Max(0, Array.FindIndex(members, member => !member.IsVulkan));
    }

    public override string Name { get; }

    public override bool IsVulkan => Array.TrueForAll(members, member => member.IsVulkan);

    public override long MemorySize => members[0].MemorySize;

    public override long MaxBufferSize => members[0].MaxBufferSize;

    public override int MaxGroupSize => members.Min(member => member.MaxGroupSize);

    public static GpuDevice Of(GpuDevice[] devices)
    {
        ArgumentNullException.ThrowIfNull(devices);
        if (devices.Length == 0 || devices.Contains(null))
        {
            throw new ArgumentException(
                "A combination needs at least one device, and none may be null.",
                nameof(devices));
        }

        List<GpuDevice> members =
        [
            .. devices.SelectMany(device => device is CombinedDevice combined ? combined.members : [device]).Distinct(),
        ];
        if (members.Contains(Gpu.Cpu))
        {
            // Gpu.Cpu already uses every core.
            members.Remove(Gpu.SingleCpu);
        }

        if (members.Count == 1)
        {
            return members[0];
        }

        // The same members give the same device, with its threads and what it has measured.
        lock (Known)
        {
            CombinedDevice? combination = Known.Find(known => known.members.SequenceEqual(members));
            if (combination is null)
            {
                Known.Add(combination = new CombinedDevice([.. members]));
            }

            return combination;
        }
    }

    public override void Synchronize()
    {
        queue.WaitForAllJobs();
        Array.ForEach(members, member => member.Synchronize());
    }

    public override Task SynchronizeAsync() => queue.Run(Synchronize, usesBuffers: false);

    internal override void Run(in Launch launch)
    {
        Grid grid = launch.Grid;
        Balancer? balancer = null;
        long[]? ends = null;
        GpuDevice? owner;
        int way = firstVulkan;
        using (BoundLaunch bound = BoundLaunch.Bind(launch))
        {
            owner = OwnerOfBuffers(bound);
            if (owner is null)
            {
                balancer = balancers.GetOrAdd(
                    (bound.Plan, BitOperations.Log2((ulong)grid.ItemCount)),
                    static (_, count) => new Balancer(count),
                    members.Length);
                way = ChooseWay(balancer, bound, out ends);
            }
        }

        if (balancer is null)
        {
            owner!.Run(launch);
            return;
        }

        long start = Stopwatch.GetTimestamp();
        SharedRun? shared = ends is null ? null : new SharedRun(launch, members, ends);
        if (shared is null)
        {
            members[way].Run(launch);
        }
        else
        {
            shared.Run(workers, local);
        }

        lock (balancer)
        {
            for (int member = 0; shared is not null && member < members.Length; member++)
            {
                balancer.RecordShare(member, shared.LatestOf(member).Items, shared.LatestOf(member).Seconds);
            }

            balancer.RecordLaunch(way, grid.ItemCount, Stopwatch.GetElapsedTime(start).TotalSeconds);
        }
    }

    internal override Task RunAsync(Launch launch)
    {
        GpuDevice? owner;
        using (BoundLaunch bound = BoundLaunch.Bind(launch))
        {
            owner = OwnerOfBuffers(bound);
        }

        return owner?.RunAsync(launch) ?? queue.Run(() => Run(launch), usesBuffers: false);
    }

    internal override BufferStorage AllocateStorage(in BufferRequest request) => members[0].AllocateStorage(request);

    // A buffer of no member goes to one that will refuse it.
    internal override GpuDevice MemberFor(BufferView? buffer)
    {
        GpuDevice home = buffer?.Storage.Device ?? members[0];
        return Array.Find(members, member => member == home || (!member.IsVulkan && !home.IsVulkan))
            ?? members[firstVulkan];
    }

    private GpuDevice? OwnerOfBuffers(BoundLaunch bound) => bound.MayUseBuffers ? MemberFor(bound.FirstBuffer) : null;

    private int ChooseWay(Balancer balancer, BoundLaunch bound, out long[]? ends)
    {
        Grid grid = bound.Launch.Grid;
        lock (balancer)
        {
            int way = balancer.Choose(grid.ItemCount, grid.OuterCount >= members.Length, firstVulkan);
            if (way != Balancer.Shared)
            {
                ends = null;
                return way;
            }

            ends = balancer.KnowsSpeeds ? balancer.ShareEnds(grid.OuterCount) : EvenEnds(grid.OuterCount);
        }

        if (SplitCheck.Allows(bound, ends))
        {
            return Balancer.Shared;
        }

        ends = null;
        lock (balancer)
        {
            balancer.RecordRefusal();
            return balancer.Choose(grid.ItemCount, mayShare: false, firstVulkan);
        }
    }

    private long[] EvenEnds(long count)
    {
        long[] ends = new long[Math.Min(count, Math.Max(CalibrationParts, members.Length))];
        for (int part = 0; part < ends.Length; part++)
        {
            ends[part] = (long)((Int128)count * (part + 1) / ends.Length);
        }

        return ends;
    }
}
