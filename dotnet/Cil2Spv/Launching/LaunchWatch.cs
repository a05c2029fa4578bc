namespace Cil2Spv.Launching;

/// <summary>The progress and the cancellation of one launch, which several threads and devices may share.</summary>
internal sealed class LaunchWatch(long itemCount, IProgress<double>? progress, CancellationToken cancel)
{
    private const double SmallestStep = 1.0 / 1024;

    private readonly Lock gate = new();
    private long finishedItems;
    private double reported;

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
                progress.Report(fraction);
            }
        }
    }

    /// <summary>Reports 1, which means that the results are in place.</summary>
    public void ReportEnd() => progress?.Report(1);
}
