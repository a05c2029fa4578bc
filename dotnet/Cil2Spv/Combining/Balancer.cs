namespace Cil2Spv.Combining;

/// <summary>
/// Learns how best to run one kernel, at one size, on the members of a combination: shared by their speeds, or on one
/// alone, which wins when a launch is short or the members compete for memory. The way that lost is tried again once
/// enough time has passed to make the trial cheap, so that a change of speed is noticed. Not thread-safe.
/// </summary>
internal sealed class Balancer(int memberCount)
{
    /// <summary>The way that shares the launch; any other way is the number of a member.</summary>
    public const int Shared = -1;

    // Shares take a few launches to settle, at first and after a change of speed.
    private const int SettlingLaunches = 3;
    private const double ChangeOfSpeed = 1.5;
    private const double TrialSpacing = 30;
    private const double NewSpeedWeight = 0.6;

    // A share's time holds fixed costs and contention, so a member alone may be this much faster than it seemed.
    private const double HiddenSpeed = 8;

    // Without a measured speed, a member could be a thousand times slower: it is tried only on short launches.
    private const double BlindTrialSeconds = 0.002;

    private readonly double[] speeds = new double[memberCount];
    private readonly Way[] ways = new Way[memberCount + 1];
    private double clock;
    private int launchesUntilRetry, launchesToSettle = SettlingLaunches;
    private bool sharingIsBest;

    /// <summary>Whether shares can be given out in advance.</summary>
    public bool KnowsSpeeds => Array.TrueForAll(speeds, speed => speed > 0);

    /// <summary>
    /// Chooses a way. <paramref name="preferred"/> is the member for a launch that was never measured.
    /// </summary>
    public int Choose(long itemCount, bool mayShare, int preferred)
    {
        if (launchesUntilRetry > 0)
        {
            launchesUntilRetry--;
            mayShare = false;
        }

        if (mayShare && launchesToSettle > 0)
        {
            return Shared;
        }

        int first = mayShare ? Shared : 0,
            best = preferred;
        double bestCost = double.PositiveInfinity;
        for (int way = first; way < memberCount; way++)
        {
            if (WayOf(way).Runs > 0 && WayOf(way).SecondsPerItem < bestCost)
            {
                (best, bestCost) = (way, WayOf(way).SecondsPerItem);
            }
        }

        sharingIsBest = best == Shared;
        for (int way = first; way < memberCount && double.IsFinite(bestCost); way++)
        {
            if (way != best && DeservesTrial(way, itemCount, bestCost * itemCount))
            {
                return way;
            }
        }

        return best;
    }

    /// <summary>Where each member's share of <paramref name="count"/> indices ends. Each gets one at least.</summary>
    public long[] ShareEnds(long count)
    {
        double total = speeds.Sum(),
            sum = 0;
        long[] ends = new long[memberCount];
        for (int member = 0; member < memberCount; member++)
        {
            sum += speeds[member];
            long lowest = member == 0 ? 1 : ends[member - 1] + 1;
            ends[member] = Math.Clamp(
                (long)Math.Round(count * (sum / total)),
                lowest,
                count - (memberCount - 1 - member));
        }

        ends[^1] = count;
        return ends;
    }

    /// <summary>Notes that a launch could not be split. Later ones rarely can, and asking has a cost.</summary>
    public void RecordRefusal() => launchesUntilRetry = (int)TrialSpacing;

    /// <summary>Takes the time of a member's share.</summary>
    public void RecordShare(int member, long items, double seconds)
    {
        double speed = items / Math.Max(seconds, 1e-9);
        // A member with a fixed cost seems ever slower as its share shrinks, which says nothing once sharing has lost.
        bool changed =
            speed > speeds[member] * ChangeOfSpeed || (sharingIsBest && speed < speeds[member] / ChangeOfSpeed);
        if (changed && launchesToSettle == 0)
        {
            launchesToSettle = SettlingLaunches;
        }

        speeds[member] = launchesToSettle > 1 ? speed : double.Lerp(speeds[member], speed, NewSpeedWeight);
    }

    /// <summary>Takes the time of a whole launch.</summary>
    public void RecordLaunch(int way, long items, double seconds)
    {
        clock += seconds;
        if (way == Shared && launchesToSettle > 0)
        {
            launchesToSettle--;
        }

        ref Way record = ref WayOf(way);
        double cost = seconds / items;
        // One slow run is often noise, and one fast run never is.
        record.SecondsPerItem = record.Runs == 0 ? cost : Math.Min(cost, record.LatestSecondsPerItem);
        record.LatestSecondsPerItem = cost;
        record.LastRun = clock;
        record.Runs++;
    }

    private ref Way WayOf(int way) => ref ways[way + 1];

    private bool DeservesTrial(int way, long itemCount, double bestSeconds)
    {
        ref Way record = ref WayOf(way);
        if (record.Runs > 0)
        {
            // A first run may have paid for compilation, so a second follows sooner.
            double spacing = record.Runs == 1 && way != Shared && speeds[way] == 0 ? 1 : TrialSpacing;
            return clock - record.LastRun > spacing * record.SecondsPerItem * itemCount;
        }

        return speeds[way] > 0 ? speeds[way] * HiddenSpeed >= speeds.Max() : bestSeconds < BlindTrialSeconds;
    }

    private struct Way
    {
        public int Runs;
        public double SecondsPerItem, LatestSecondsPerItem, LastRun;
    }
}
