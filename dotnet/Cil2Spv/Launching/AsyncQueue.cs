namespace Cil2Spv.Launching;

/// <summary>
/// A device's asynchronous calls. They run in order on a worker. One that has yet to use buffers holds a place in the
/// device's queue: later calls that use buffers wait for it, or join the worker's line themselves.
/// </summary>
internal sealed class AsyncQueue(string deviceName)
{
    private readonly Worker worker = new($"Cil2Spv: {deviceName}");
    private readonly Lock gate = new();
    private Task? lastJob, lastBufferJob;

    public bool HasBufferJobs => lastBufferJob is { IsCompleted: false };

    public Task Run(Action action, bool usesBuffers)
    {
        lock (gate)
        {
            lastJob = worker.Run(action);
            if (usesBuffers)
            {
                lastBufferJob = lastJob;
            }

            return lastJob;
        }
    }

    public void WaitForBufferJobs() => WaitFor(lastBufferJob);

    public void WaitForAllJobs() => WaitFor(lastJob);

    // A job's exception belongs to its own task. A job, or its progress handler, would wait for itself.
    private void WaitFor(Task? job)
    {
        if (job is { IsCompleted: false } && !worker.IsCurrent && LaunchWatch.Reporting?.Queue != this)
        {
            Task.WaitAny(job);
        }
    }
}
