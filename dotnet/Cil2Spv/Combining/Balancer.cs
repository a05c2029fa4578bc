using Cil2Spv.Launching;

namespace Cil2Spv.Combining;

/// <summary>
/// Learns how best to run one kernel on the members of a combination. The first launch is a race for parts, the next
/// few measure the members alone, and from then on a <see cref="Contest"/> for each size decides. It reads no clock,
/// and is not thread-safe. The member <paramref name="cpu"/> is the CPU; -1 is none.
/// </summary>
internal sealed class Balancer(int memberCount, int cpu)
{
    private const int OpeningLaunches = 5;

    // A part of the race that took this long tells as much as two launches alone.
    private const double TellingSeconds = 0.02;

    // How many times slower the CPU and a GPU can make each other.
    private const double MostHindrance = 3;

    // A launch that cannot be shared stays on one member, unless that goes badly wrong.
    private const double GraceSeconds = 300e-6, UnsharedGraceSeconds = 0.25, GraceFraction = 0.04;

    private const double SwitchingSeconds = 200e-6;

    // The busiest way has run for the most time over about the last 32 launches.
    private const double Forgetting = 31.0 / 32;

    private readonly SizeClasses sizes = new(memberCount, cpu, firstLeader: cpu == 0 ? 1 : 0);
    private readonly Recent[] fractions = new Recent[memberCount];
    private readonly int[] soloRuns = new int[memberCount];
    private readonly double[] recentSeconds = new double[memberCount + 1];
    private Contest? lastContest;
    private int launches, busiest;
    private bool hasRaced, canShare;

    /// <summary>The way that gives each member a share in advance. Lower ways are the members alone.</summary>
    public int Shared => memberCount;

    /// <summary>The way that hands out small parts, and more to whichever member finishes.</summary>
    public int Race => memberCount + 1;

    public int Choose(long items, bool mayShare)
    {
        if (mayShare && !hasRaced)
        {
            return Race;
        }

        Contest contest = sizes.Find(items);
        if (launches < OpeningLaunches)
        {
            bool triesSharing = mayShare && canShare && !contest.IsMeasured(Shared) && contest.SharingPromises;
            if (OpeningMember(contest, triesSharing || contest.Leader == Shared) is int member)
            {
                return member;
            }

            if (triesSharing)
            {
                contest.BeginTrial(Shared);
            }
        }

        if (StaysWithBusiest(contest))
        {
            return busiest;
        }

        int way = contest.Choose(mayShare, GraceIn(contest));
        if (way == Shared && contest.HasJustBegunTrial(way))
        {
            Array.Clear(fractions);
        }

        return way;
    }

    public bool IsSettledOn(int member, long items) =>
        launches >= OpeningLaunches && busiest == member && sizes.Find(items).IsSettledOn(member);

    /// <summary>The member that the CPU has to keep pace with, and that takes over if it does not.</summary>
    public (int Member, Pace Pace) RivalOfCpu(long items)
    {
        Contest contest = sizes.Find(items);
        int rival = contest.FastestMember(except: cpu);
        double seconds = contest.SecondsOf(rival) * items / contest.Items;
        bool isWary = !contest.IsMeasured(cpu) || contest.SecondsOf(cpu) > seconds + GraceSeconds;

        // When the CPU has proved faster, falling behind is more likely a stall than heavier work.
        bool hasProved = contest.Leader == cpu && contest.IsMeasured(cpu);
        double grace = Math.Max(GraceIn(contest) + (hasProved ? seconds : 0), contest.BudgetOf(cpu));
        return (rival, new Pace(seconds, grace, isWary));
    }

    /// <summary>Where each member's share of <paramref name="count"/> units ends. Each gets one at least.</summary>
    public long[] ShareEnds(long items, long count)
    {
        Contest contest = sizes.Find(items);
        double[] sums = new double[memberCount];
        double total = 0;
        for (int member = 0; member < memberCount; member++)
        {
            sums[member] = total += fractions[0].Count > 0 ? fractions[member].Value : 1 / contest.SecondsOf(member);
        }

        long[] ends = new long[memberCount];
        for (int member = 0; member < memberCount; member++)
        {
            long lowest = member == 0 ? 1 : ends[member - 1] + 1,
                highest = count - (memberCount - 1 - member);
            ends[member] = Math.Clamp((long)Math.Round(count * (sums[member] / total)), lowest, highest);
        }

        ends[^1] = count;
        return ends;
    }

    /// <summary>
    /// Takes each member's longest part of the race, other than its first, which pays for compilation. The stint of a
    /// member that ran only one part is empty.
    /// </summary>
    public void RecordRace(long items, ReadOnlySpan<Stint> parts)
    {
        // Several threads may have begun a race before the first one ended.
        launches += hasRaced ? 0 : 1;
        hasRaced = canShare = true;
        Contest contest = sizes.Find(items);
        double speed = 0;
        for (int member = 0; member < memberCount; member++)
        {
            if (parts[member].Seconds > TellingSeconds)
            {
                for (; soloRuns[member] < 2; soloRuns[member]++)
                {
                    Measure(contest, member, parts[member]);
                }

                speed += parts[member].Speed;
            }
        }

        if (speed > 0)
        {
            contest.Measure(Shared, contest.Items / speed);
        }

        // Only a launch alone shows whether the members slow each other down, as the CPU and a GPU do.
        contest.ElectFastest(Shared);
        double worthTrying = contest.SecondsOf(contest.Leader) * (cpu < 0 ? 1 : MostHindrance);
        for (int member = 0; member < memberCount; member++)
        {
            soloRuns[member] = Math.Min(soloRuns[member], contest.SecondsOf(member) <= worthTrying ? 1 : 2);
        }
    }

    public void RecordShared(long items, ReadOnlySpan<Stint> shares, double seconds)
    {
        double speed = 0;
        foreach (Stint share in shares)
        {
            seconds = Math.Max(seconds, share.Seconds);
            speed += share.Speed;
        }

        for (int member = 0; member < memberCount; member++)
        {
            fractions[member].Add(shares[member].Speed / speed);
        }

        canShare = true;
        Contest contest = sizes.Find(items);
        Record(contest, Shared, new Stint(items, seconds), seconds * contest.Items / items, contest.Items / speed);
    }

    public void RecordAlone(int member, Stint run)
    {
        Contest contest = sizes.Find(run.Items);
        Record(contest, member, run, contest.Items / run.Speed, 0);
    }

    /// <summary>Takes launches that the leader ran without being timed.</summary>
    public void RecordUntimed(long items, int count) => sizes.Find(items).RecordUntimed(count);

    /// <summary>Takes a launch that the CPU began and <paramref name="rival"/> finished.</summary>
    public void RecordHandOver(Stint begun, int rival, Stint rest)
    {
        long items = begun.Items + rest.Items;
        Contest contest = sizes.Find(items);
        if (rest.Items >= begun.Items)
        {
            Measure(contest, rival, rest);
        }

        Record(contest, cpu, begun, (begun.Seconds + rest.Seconds) * contest.Items / items, 0);
        soloRuns[cpu] += begun.Seconds > UnsharedGraceSeconds ? 1 : 0;
    }

    /// <summary>Notes that a launch could not be shared, which took <paramref name="seconds"/> to find.</summary>
    public void RecordRefusal(long items, double seconds)
    {
        (hasRaced, canShare) = (true, false);
        sizes.Find(items).RecordRefusal(seconds);
    }

    // The first GPU runs twice, and then each other member. One that lost clearly does not run again, and neither does
    // any if sharing promises a gain.
    private int? OpeningMember(Contest contest, bool sharingPromises)
    {
        int firstGpu = cpu == 0 ? 1 : 0,
            fewest = soloRuns.AsSpan().IndexOf(soloRuns.Min());
        bool isWorthAnother = !sharingPromises && contest.CouldBeCold(fewest);
        return soloRuns[firstGpu] < 2 ? firstGpu
            : soloRuns[fewest] < (isWorthAnother ? 2 : 1) ? fewest
            : null;
    }

    // A launch between others of different sizes leaves the busiest way only for more than it costs to wake that again.
    private bool StaysWithBusiest(Contest contest)
    {
        bool isInBetween = contest != lastContest;
        lastContest = contest;
        double away = contest.SecondsOf(contest.Leader);
        return isInBetween
            && busiest != contest.Leader
            && busiest != Shared
            && contest.SecondsOf(busiest) < away + Math.Min(away, SwitchingSeconds);
    }

    private void NoteWork(int way, double seconds)
    {
        foreach (ref double other in recentSeconds.AsSpan())
        {
            other *= Forgetting;
        }

        recentSeconds[way] += seconds;
        busiest = recentSeconds[way] > recentSeconds[busiest] ? way : busiest;
    }

    private double GraceIn(Contest contest) =>
        (canShare ? GraceSeconds : UnsharedGraceSeconds) + GraceFraction * contest.SecondsOf(contest.Leader);

    private void Measure(Contest contest, int way, Stint run)
    {
        sizes.NoteNews();
        contest.Measure(way, contest.Items / run.Speed);
    }

    private void Record(Contest contest, int way, Stint run, double spent, double balanced)
    {
        bool isOpening = launches < OpeningLaunches;
        if (isOpening || way != contest.Leader || !contest.IsMeasured(way))
        {
            sizes.NoteNews();
        }

        NoteWork(way, run.Seconds);
        contest.Record(way, contest.Items / run.Speed, spent, balanced);
        if (isOpening)
        {
            launches++;
            if (way != Shared)
            {
                soloRuns[way]++;
                contest.ElectFastest(way);
            }

            if (launches == OpeningLaunches)
            {
                contest.EndowWarmingMembers();
            }
        }
    }
}
