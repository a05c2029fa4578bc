using Cil2Spv.Combining;
using Cil2Spv.Launching;

namespace Cil2Spv.Tests;

/// <summary>A member whose launches take a fixed time and a time for each item, and more when it is cold.</summary>
internal sealed record SimulatedMember(double FixedSeconds, double SecondsPerItem)
{
    /// <summary>
    /// Its first launch alone at each power of 16 takes 1 ms and this part of its time more, as for page faults. Each
    /// further one adds a fifth as much.
    /// </summary>
    public double? SetUpFraction { get; init; }

    /// <summary>
    /// Added to a launch that needs threads after a rest of 200 us, and less after a shorter one. Each further launch
    /// adds a third as much.
    /// </summary>
    public double WakingSeconds { get; init; }

    /// <summary>For this long after another way ran, its items take three times as long.</summary>
    public double DrowsySeconds { get; init; }

    public double Time(long items) => FixedSeconds + items * SecondsPerItem;
}

/// <summary>Drives a balancer as a crew does, with members that only calculate their times.</summary>
internal sealed class SimulatedCombination(SimulatedMember[] members, int cpu = -1)
{
    private readonly Balancer balancer = new(members.Length, cpu);
    private readonly Dictionary<(int Member, int Size), int> runsBySize = [];
    private readonly double[] coldness = new double[members.Length];
    private readonly Random random = new(1);
    private int lastWay = -1;
    private double secondsOnLastWay;

    public SimulatedMember[] Members { get; } = members;

    public bool CanShare { get; set; } = true;

    /// <summary>How many times slower the members are when they work at once.</summary>
    public double Contention { get; init; } = 1;

    /// <summary>Times vary by up to this fraction either way.</summary>
    public double Noise { get; init; }

    /// <summary>A stall takes 5 ms. The balancer sees that time, but it does not count against it.</summary>
    public double StallsPerSecond { get; init; }

    /// <summary>The first member's fraction of the last launch that was shared.</summary>
    public double FirstShare { get; private set; } = double.NaN;

    /// <summary>What the best member would have taken for the last run.</summary>
    public double BestSeconds { get; private set; }

    /// <summary>The time of some launches, as a multiple of what the best member would take.</summary>
    public double Run(long[] sizes)
    {
        BestSeconds = Members.Min(member => sizes.Sum(member.Time));
        return sizes.Sum(Launch) / BestSeconds;
    }

    public double Run(long items, int calls) => Run([.. Enumerable.Repeat(items, calls)]);

    private double Launch(long items)
    {
        int way = balancer.Choose(items, mayShare: true);
        if (way >= balancer.Shared && !CanShare)
        {
            balancer.RecordRefusal(items, 1e-6);
            way = balancer.Choose(items, mayShare: false);
        }

        double stallChance = Math.Min(0.02, StallsPerSecond * Members.Min(member => member.Time(items)));
        double stall = random.NextDouble() < stallChance ? 5e-3 : 0;
        double seconds =
            way == balancer.Race ? Race(items)
            : way == balancer.Shared ? Share(items, stall)
            : RunAlone(way, items, stall);
        secondsOnLastWay = seconds + (way == lastWay ? secondsOnLastWay : 0);
        for (int member = 0; member < Members.Length; member++)
        {
            bool hasRun = way == member || way >= balancer.Shared;
            coldness[member] = hasRun ? coldness[member] / 3 : Math.Min(1, coldness[member] + seconds / 200e-6);
        }

        lastWay = way;
        return seconds;
    }

    private double Race(long items)
    {
        double seconds = Contention / Members.Sum(member => 1 / member.Time(items));
        balancer.RecordRace(items, [.. Members.Select(member => Stint(member, seconds / 3))]);
        return seconds;

        Stint Stint(SimulatedMember member, double time) =>
            new(Math.Max(1, (long)(items * time / Contention / member.Time(items))), time);
    }

    private double Share(long items, double stall)
    {
        long[] ends = [0, .. balancer.ShareEnds(items, items)];
        Stint[] shares =
        [
            .. Members.Select((member, index) => (member, count: ends[index + 1] - ends[index]))
                .Select(share => new Stint(share.count, 100e-6 + Contention * share.member.Time(share.count))),
        ];
        double seconds = shares.Max(share => share.Seconds);
        FirstShare = (double)ends[1] / items;
        shares[0] = shares[0] with { Seconds = shares[0].Seconds + stall };
        balancer.RecordShared(items, shares, shares.Max(share => share.Seconds));
        return seconds;
    }

    private double RunAlone(int member, long items, double stall)
    {
        double warm = Members[member].Time(items),
            waking = items * Members[member].SecondsPerItem > 10e-6 ? Members[member].WakingSeconds : warm / 2,
            cold = waking * coldness[member] + SetUp(member, items);
        double luck = 1 + Noise * (2 * random.NextDouble() - 1);
        if ((member == lastWay ? secondsOnLastWay : 0) < Members[member].DrowsySeconds)
        {
            cold += 2 * items * Members[member].SecondsPerItem;
        }

        if (member == cpu)
        {
            (int rival, Pace pace) = balancer.RivalOfCpu(items);
            for (long done = Math.Max(1, items / (pace.IsWary ? 4096 : 16)); done < items; done += done / 2 + 1)
            {
                double elapsed = cold + luck * Members[cpu].Time(done);
                if (pace.IsMissed(elapsed + stall, (double)done / items))
                {
                    var rest = new Stint(items - done, Members[rival].Time(items - done) + SetUp(rival, items));
                    balancer.RecordHandOver(new Stint(done, elapsed + stall), rival, rest);
                    return elapsed + rest.Seconds;
                }
            }
        }

        double seconds = cold + luck * warm;
        balancer.RecordAlone(member, new Stint(items, seconds + stall));
        return seconds;
    }

    private double SetUp(int member, long items)
    {
        (int, int) key = (member, (int)Math.Log2(items) / 4);
        int runs = runsBySize.GetValueOrDefault(key);
        runsBySize[key] = runs + 1;
        return (1e-3 + Members[member].SetUpFraction * Members[member].Time(items)) / Math.Pow(5, runs) ?? 0;
    }
}
