namespace Cil2Spv.Launching;

/// <summary>The progress and the cancellation of one launch, which several threads and devices may share.</summary>
internal sealed class LaunchWatch(long itemCount, IProgress<double>? progress, CancellationToken cancel)
{
    private const double SmallestStep = 1.0 / 1024;

    [ThreadStatic]
    private static LaunchWatch? reporting;

    private readonly Lock gate = new();
    private long finishedItems;
    private double reported;

    /// <summary>The watch whose progress handler is running on this thread.</summary>
    public static LaunchWatch? Reporting => reporting;

    /// <summary>The queue that runs the launch as a job, if other threads than its worker may report.</summary>
    public AsyncQueue? Queue { get; set; }

    public CancellationToken Cancel { get; } = cancel;

    /// <summary>Whether anyone looks at the launch between its chunks.</summary>
    public bool IsObserved => progress is not null || Cancel.CanBeCanceled;

    /// <summary>Counts finished work items. Reports never overlap and never go back.</summary>
    public void Advance(long items)
    {
        if (progress is null)
        {
            return;
        }

        lock (gate)
        {
            finishedItems += items;
            double fraction = (double)finishedItems / itemCount;
            if (fraction < 1 && fraction >= reported + SmallestStep)
            {
                reported = fraction;
                (LaunchWatch? outer, reporting) = (reporting, this);
                try
                {
                    progress.Report(fraction);
                }
                finally
                {
                    reporting = outer;
                }
            }
        }
    }

    /// <summary>Reports 1, which means that the results are in place.</summary>
    public void ReportEnd() => progress?.Report(1);
}
