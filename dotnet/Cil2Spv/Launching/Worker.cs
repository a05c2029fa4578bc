using System.Diagnostics.CodeAnalysis;

namespace Cil2Spv.Launching;

/// <summary>
/// A thread of our own that runs blocking jobs in order, so that no thread of the pool waits for a device. It starts
/// with the first job and ends when it has been idle for a while.
/// </summary>
internal sealed class Worker(string name)
{
    private const int IdleMilliseconds = 5000;

    private readonly Queue<Job> jobs = new();
    private Thread? thread;

    public bool IsCurrent => thread == Thread.CurrentThread;

    public Task Run(Action action)
    {
        var job = new Job(action);
        lock (jobs)
        {
            // In this order, a thread that cannot be started leaves nothing behind.
            if (thread is null)
            {
                var started = new Thread(Serve) { IsBackground = true, Name = name };
                started.UnsafeStart();
                thread = started;
            }

            jobs.Enqueue(job);
            Monitor.Pulse(jobs);
        }

        return job.Task;
    }

    private void Serve()
    {
        while (ServeOne())
        {
        }
    }

    // A method of its own, so that an idle thread keeps no job's data alive.
    private bool ServeOne()
    {
        Job? job;
        lock (jobs)
        {
            while (!jobs.TryDequeue(out job))
            {
                if (!Monitor.Wait(jobs, IdleMilliseconds) && jobs.Count == 0)
                {
                    thread = null;
                    return false;
                }
            }
        }

        job.Execute();
        return true;
    }

    private sealed class Job(Action action) : TaskCompletionSource(TaskCreationOptions.RunContinuationsAsynchronously)
    {
        private readonly ExecutionContext? context = ExecutionContext.Capture();

        [SuppressMessage("Design", "CA1031", Justification = "The exception goes to the job's task.")]
        public void Execute()
        {
            try
            {
                if (context is null)
                {
                    action();
                }
                else
                {
                    ExecutionContext.Run(context, static state => ((Action)state!)(), action);
                }

                SetResult();
            }
            catch (Exception error)
            {
                SetException(error);
            }
        }
    }
}
