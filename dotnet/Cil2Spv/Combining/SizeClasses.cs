using System.Numerics;

namespace Cil2Spv.Combining;

/// <summary>
/// A kernel's contests, four to each doubling of the size. One for a new size starts with its neighbour's leader, and
/// with guesses from the sizes at which each way has been measured.
/// </summary>
internal sealed class SizeClasses(int memberCount, int cpu, int firstLeader)
{
    private const int StepBits = 2;

    // A launch that is shorter than these may be mostly fixed costs.
    private const double ShortOnGpu = 200e-6, ShortOnCpu = 10e-6;
    private const double GpuFloorSeconds = 20e-6;

    private readonly (Contest? Contest, int Revision)[] byClass = new (Contest?, int)[64 << StepBits];
    private readonly List<Contest> bySize = [];
    private int revision = 1;

    /// <summary>Has the guesses made again.</summary>
    public void NoteNews() => revision++;

    public Contest Find(long items)
    {
        int octave = BitOperations.Log2((ulong)items),
            step = (int)((ulong)items << (63 - octave) << 1 >> (64 - StepBits));
        ref (Contest? Contest, int Revision) entry = ref byClass[(octave << StepBits) + step];
        Contest contest = entry.Contest ??= Add(items);
        for (int way = 0; entry.Revision != revision && way <= memberCount; way++)
        {
            if (!contest.IsMeasured(way))
            {
                contest.Guess(way, Guess(way, contest.Items));
            }
        }

        entry.Revision = revision;
        return contest;
    }

    private Contest Add(double items)
    {
        Contest? nearest = bySize.MinBy(other => Math.Abs(Math.Log(other.Items / items)));
        var contest = new Contest(items, memberCount, cpu, nearest?.Leader ?? firstLeader);
        bySize.Insert(bySize.FindLastIndex(other => other.Items < items) + 1, contest);
        return contest;
    }

    private double Guess(int way, double items)
    {
        // More items never take less time, nor more time each. This overrules a measurement that held a stall.
        double most = double.PositiveInfinity;
        Contest? below = null, above = null;
        foreach (Contest other in bySize)
        {
            if (other.HasTime(way))
            {
                most = Math.Min(most, other.SecondsOf(way) * Math.Max(1, items / other.Items));
                (below, above) = other.Items < items ? (other, above) : (below, above ?? other);
            }
        }

        double guess = (below, above) switch
        {
            (null, null) => most,
            (null, _) => Math.Max(above.SecondsOf(way) * items / above.Items, FloorOf(way)),
            (_, null) => GuessBeyond(below, way, items),
            _ => OnLine(below, above, way, items),
        };
        return Math.Min(guess, most);
    }

    // It errs on the low side, so that a way which might win is tried: a GPU that loses is often just not full yet.
    private double GuessBeyond(Contest largest, int way, double items)
    {
        double seconds = largest.SecondsOf(way),
            growth = items / largest.Items;
        bool isShort = seconds < (way == cpu ? ShortOnCpu : ShortOnGpu * (largest.IsWarming(way) ? 2 : 1));
        bool isLosingGpu = way != cpu && largest.Leader == cpu;
        if (isShort && isLosingGpu)
        {
            return seconds;
        }

        if (!isShort && FindMeasuredBelow(way, largest.Items / 2) is { } smaller)
        {
            return Math.Max(seconds, OnLine(smaller, largest, way, items));
        }

        return seconds * (isShort || isLosingGpu ? Math.Sqrt(growth) : growth);
    }

    private Contest? FindMeasuredBelow(int way, double items) =>
        bySize.FindLast(other => other.HasTime(way) && other.Items <= items);

    private double FloorOf(int way) => way == memberCount ? Contest.SharingSeconds : way == cpu ? 0 : GpuFloorSeconds;

    private static double OnLine(Contest first, Contest second, int way, double items) =>
        double.Lerp(first.SecondsOf(way), second.SecondsOf(way), (items - first.Items) / (second.Items - first.Items));
}
