using System.Collections.Concurrent;
using Cil2Spv.Cpu;
using Cil2Spv.HostData;
using Cil2Spv.Kernels;
using Cil2Spv.Launching;
using Cil2Spv.Memory;

namespace Cil2Spv.Combining;

/// <summary>
/// Several devices as one. A launch on host memory is shared between them where the module's accesses allow it; one
/// with buffers runs where they are.
/// </summary>
internal sealed class CombinedDevice : GpuDevice
{
    private static readonly List<CombinedDevice> Known = [];

    private readonly GpuDevice[] members;
    private readonly Worker[] workers;
    private readonly AsyncQueue queue;
    private readonly ConcurrentDictionary<KernelPlan, Crew> crews = new();
    private readonly ConcurrentDictionary<KernelMethod, Streak> streaks = new();

    private CombinedDevice(GpuDevice[] members)
    {
        this.members = members;
        Name = string.Join(" + ", members.Select(member => member.Name));
        workers = Array.ConvertAll(members, member => new Worker($"Cil2Spv: share of {member.Name}"));
        queue = new AsyncQueue(Name);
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
        if (members.Contains(CpuDevice.AllCores))
        {
            // Gpu.Cpu already uses every core.
            members.Remove(CpuDevice.CallingThread);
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
        SynchronizeFrom(0);

        // One member's exception does not keep the others from being waited for.
        void SynchronizeFrom(int member)
        {
            try
            {
                members[member].Synchronize();
            }
            finally
            {
                if (member + 1 < members.Length)
                {
                    SynchronizeFrom(member + 1);
                }
            }
        }
    }

    public override Task SynchronizeAsync() => queue.Run(Synchronize, usesBuffers: false);

    internal override void Run(in Launch launch)
    {
        KernelMethod kernel = launch.Kernel;
        if (streaks.TryGetValue(kernel, out Streak? streak) && streak.TryRun(launch))
        {
            return;
        }

        using BoundLaunch bound = BoundLaunch.Bind(launch);
        if (OwnerOfBuffers(bound) is { } owner)
        {
            owner.Run(bound);
            return;
        }

        if (!crews.TryGetValue(bound.Plan, out Crew? crew))
        {
            crew = crews.GetOrAdd(bound.Plan, new Crew(bound, members, workers));
        }

        if (crew.Run(bound) is { } next)
        {
            streaks[kernel] = next;
        }
    }

    internal override Task RunAsync(Launch launch)
    {
        GpuDevice? owner;
        using (BoundLaunch bound = BoundLaunch.Bind(launch))
        {
            owner = OwnerOfBuffers(bound);
        }

        if (owner is not null)
        {
            return owner.RunAsync(launch);
        }

        launch.Watch!.Queue = queue;
        return queue.Run(() => Run(launch), usesBuffers: false);
    }

    internal override BufferStorage AllocateStorage(in BufferRequest request) => members[0].AllocateStorage(request);

    // A buffer of no member goes to one that will refuse it.
    internal override GpuDevice MemberFor(BufferView? buffer)
    {
        IBufferOwner home = buffer?.Storage.Device ?? members[0];
        return Array.Find(members, member => member == home || (!member.IsVulkan && !home.IsVulkan))
            ?? members.First(member => member.IsVulkan);
    }

    private GpuDevice? OwnerOfBuffers(BoundLaunch bound) => bound.MayUseBuffers ? MemberFor(bound.FirstBuffer) : null;
}
