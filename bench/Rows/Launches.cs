using ILGPU;
using ILGPU.Runtime;

namespace Bench.Rows;

/// <summary>What a launch costs, with a kernel of one work item that counts how often it ran.</summary>
static class Launches
{
    const int Queue = 1000;

    public static IEnumerable<Row> Rows(Machine machine) =>
    [
        new("Launch and wait", () => Compare(machine, queued: 1, buffers: 1)),
        new("Queued launch, dependent", () => Compare(machine, Queue, buffers: 1)),
        new("Queued launch, independent", () => Compare(machine, Queue, buffers: 100)),
    ];

    [GpuKernel]
    public static void Tick(int i, Span<int> counter) => counter[i]++;

    static void IlgpuTick(Index1D i, ArrayView<int> counter) => counter[i]++;

    /// <summary>Launches take turns among the buffers, so with one buffer each needs the result of the last.</summary>
    static Result Compare(Machine machine, int queued, int buffers)
    {
        GpuDevice gpu = machine.Ours;
        double ours = Time("cil2spv", () => gpu.Allocate<int>(1), counter => gpu.Tick(1, counter), gpu.Synchronize,
            counter => counter.ToArray()[0]);
        if (machine.Ilgpu is not Accelerator accelerator)
        {
            return new(ours, "Parallel.For", Time("Parallel.For", () => new int[1],
                counter => Parallel.For(0, 1, i => Tick(i, counter)), () => { }, counter => counter[0]));
        }

        var kernel = accelerator.LoadAutoGroupedStreamKernel<Index1D, ArrayView<int>>(IlgpuTick);
        return new(ours, Peer.Name, Time(Peer.Name, () => accelerator.Allocate1D(new int[1]),
            counter => kernel(1, counter.View), accelerator.Synchronize, counter => counter.GetAsArray1D()[0]));

        double Time<T>(string who, Func<T> allocate, Action<T> launch, Action wait, Func<T, int> read)
        {
            T[] counters = [.. Enumerable.Range(0, buffers).Select(_ => allocate())];
            int launches = 0;
            double time = Clock.Queued(queued, () => launch(counters[launches++ % buffers]), wait);
            Data.Verify(counters.Sum(read) == launches, who);
            foreach (IDisposable counter in counters.OfType<IDisposable>()) counter.Dispose();
            return time;
        }
    }
}
