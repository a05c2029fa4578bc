using System.Runtime.ExceptionServices;

namespace Cil2Spv.Queries;

/// <summary>
/// Cuts a query into passes. The compiler has fused the steps that it saw together, and only its modules tell which
/// those were. Steps are numbered from the source, and the pass from cut c to step e runs steps c + 1 to e.
/// </summary>
internal readonly struct Chain
{
    // No module has more, and on the CPU each takes a stack frame.
    private const int LongestPass = 100;

    private static readonly object NoItems = new();

    private readonly Step[] steps;

    public Chain(Step last)
    {
        int count = 0;
        for (Step? step = last; step is not null; step = step.Previous)
        {
            count++;
        }

        steps = new Step[count];
        for (Step? step = last; step is not null; step = step.Previous)
        {
            steps[--count] = step;
        }
    }

    private int Last => steps.Length - 1;

    private GpuDevice Device => steps[0].Device;

    /// <summary>Runs all passes but the last, whose reader <paramref name="hasModule"/> must accept.</summary>
    public Pass Open(Func<Delegate, bool> hasModule)
    {
        int cut = EarliestCut(Last);
        if (Device.IsVulkan && Last > 0 && (cut > 0 || !hasModule(Sketch(0, Last))))
        {
            FindStoredLengths();
            cut = FindCut(Last, hasModule) ?? cut;
        }

        Action<ExceptionDispatchInfo>? postpone = steps[Last].PostponeFailure;
        bool mayStopEarly = postpone is not null || Array.Exists(steps, step => step.Second is not null);
        Pass pass = OpenPass(cut, Last, StoreUpTo(cut, long.MaxValue, mayStopEarly));
        if (pass.Failure is { } failure)
        {
            if (postpone is null)
            {
                pass.Dispose();
                failure.Throw();
            }

            postpone(failure);
        }

        return pass;
    }

    // System.Linq runs a step only for the elements that are asked for. So if one throws, the elements before it are
    // stored, and the exception waits behind them. Bisection finds its position on any device.
    private static Sequence StoreUntilFailure(Step end, Pass pass)
    {
        ExceptionDispatchInfo? failure = null;
        for (long good = 0, bad = pass.Count; ; pass.Count = good + (bad - good) / 2)
        {
            try
            {
                Sequence stored = end.Store(pass);
                if (bad - pass.Count <= 1)
                {
                    return failure is null ? stored : stored with { Failure = failure };
                }

                stored.Dispose();
                good = pass.Count;
            }
            catch (Exception error) when (error is not GpuException && pass.Count > good)
            {
                (bad, failure) = (pass.Count, ExceptionDispatchInfo.Capture(error));
            }
        }
    }

    private Sequence StoreUpTo(int last, long mostPositions, bool mayStopEarly)
    {
        Stack<int> ends = [];
        for (int end = last; end > 0; end = CutBefore(end))
        {
            ends.Push(end);
        }

        Sequence stored = steps[0].Source!();
        stored = stored with { Count = Math.Min(stored.Count, mostPositions) };
        for (int cut = 0; ends.TryPop(out int end); cut = end)
        {
            using Pass pass = OpenPass(cut, end, stored);
            stored = mayStopEarly ? StoreUntilFailure(steps[end], pass) : steps[end].Store(pass);
        }

        return stored;
    }

    private Pass OpenPass(int cut, int end, Sequence input)
    {
        var pass = new Pass(Device, input, steps[cut].ReadStored(input.Items));
        try
        {
            for (int index = cut + 1; index <= end; index++)
            {
                Step step = steps[index];
                pass.Append(step, step.Second is null ? null : new Chain(step.Second).StoreFirst(pass.Count));
            }

            return pass;
        }
        catch
        {
            pass.Dispose();
            throw;
        }
    }

    // With a filter, there is no telling how many positions it takes to get so many elements.
    private Sequence StoreFirst(long count)
    {
        if (Device.IsVulkan)
        {
            FindStoredLengths();
        }

        bool filters = Array.Exists(steps, step => step.Role == FusionRole.Filters);
        return StoreUpTo(Last, filters ? long.MaxValue : count, mayStopEarly: true);
    }

    // Without a module, the launch of the longest pass says what is missing.
    private int CutBefore(int end) => steps[end].StoredLength is > 0 and int length ? end - length : EarliestCut(end);

    // A step that numbers its elements cannot share a pass with a filter before it.
    private int EarliestCut(int end)
    {
        int cut = end;
        for (bool numbers = false; cut > 0 && end - cut < LongestPass; cut--)
        {
            if (numbers && steps[cut].Role == FusionRole.Filters)
            {
                break;
            }

            numbers |= steps[cut].Role == FusionRole.Numbers;
        }

        return cut;
    }

    private void FindStoredLengths()
    {
        for (int end = 1; end <= Last; end++)
        {
            steps[end].StoredLength ??= end - FindCut(end, steps[end].CanStore, latest: end - 1) ?? 0;
        }
    }

    private int? FindCut(int end, Func<Delegate, bool> hasModule, int? latest = null)
    {
        for (int cut = latest ?? end, earliest = EarliestCut(end); cut >= earliest; cut--)
        {
            if ((cut == 0 || steps[cut].StoredLength > 0) && hasModule(Sketch(cut, end)))
            {
                return cut;
            }
        }

        return null;
    }

    // A pass's reader without its data, which is enough to look for a module.
    private Delegate Sketch(int cut, int end)
    {
        Delegate reader = steps[cut].ReadStored(NoItems);
        for (int index = cut + 1; index <= end; index++)
        {
            reader = steps[index].Compose!(reader, NoItems);
        }

        return reader;
    }
}
