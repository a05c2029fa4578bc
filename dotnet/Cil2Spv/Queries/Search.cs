using System.Runtime.ExceptionServices;

namespace Cil2Spv.Queries;

/// <summary>
/// Looks for an element. System.Linq stops at the first, so what a step throws after it does not count. The search is
/// for the lowest position that has an element or throws; if that throws, it runs again and lets it.
/// </summary>
internal sealed class Search
{
    private long mayThrowAt = -1;

    // Only the CPU writes this, where exceptions are slow and the rest of a run can be skipped.
    private long settledAt = long.MaxValue;

    public static bool FindsElement<T>(GpuQuery<T> query)
    {
        var search = new Search();
        GpuQuery<long> outcomes =
            query.Map<long>(read => (long position, out long outcome) => search.Try(read, position, out outcome));
        ExceptionDispatchInfo? atEnd = null;
        outcomes.LastStep.PostponeFailure = failure => atEnd = failure;
        while (Reduction<long, Extreme<long, Least>>.Run(outcomes) is { Exists: true } first)
        {
            if (first.Value % 2 == 0)
            {
                return true;
            }

            (search.mayThrowAt, search.settledAt) = (first.Value / 2, long.MaxValue);
        }

        atEnd?.Throw();
        return false;
    }

    // The outcome is twice the position, plus one if it throws.
    private bool Try<T>(Reader<T> read, long position, out long outcome)
    {
        outcome = 2 * position;
        try
        {
            if ((!Gpu.IsOnDevice && position > Volatile.Read(ref settledAt)) || !read(position, out _))
            {
                return false;
            }
        }
        catch (Exception)
        {
            if (position <= mayThrowAt)
            {
                throw;
            }

            outcome++;
        }

        if (!Gpu.IsOnDevice)
        {
            Volatile.Write(ref settledAt, position);
        }

        return true;
    }
}
