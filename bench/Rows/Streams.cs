using ILGPU;
using ILGPU.Runtime;

namespace Bench.Rows;

/// <summary>Work that memory limits: saxpy on the device, and a sum of arrays that start and end on the host.</summary>
static class Streams
{
    public static IEnumerable<Row> Rows(Machine machine)
    {
        int power = machine.Size(26, 16);
        yield return new($"Saxpy, 2^{power} floats", () => CompareSaxpy(machine, 1 << power));
        foreach (int hostPower in machine.HasCuda ? (int[])[10, 20, 26] : [10, 16])
            yield return new($"c = a + b from host arrays, 2^{hostPower}", () => CompareSum(machine, 1 << hostPower));
    }

    [GpuKernel]
    public static void Saxpy(int i, float k, ReadOnlySpan<float> x, Span<float> y) => y[i] = k * x[i] + y[i];

    [GpuKernel(FastMath = true)]
    public static void SaxpyFast(int i, float k, ReadOnlySpan<float> x, Span<float> y) => Saxpy(i, k, x, y);

    static void IlgpuSaxpy(float k, ArrayView<float> x, ArrayView<float> y)
    {
        int i = Grid.GlobalIndex.X;
        y[i] = k * x[i] + y[i];
    }

    static void IlgpuSum(Index1D i, ArrayView<float> a, ArrayView<float> b, ArrayView<float> c) => c[i] = a[i] + b[i];

    static Result CompareSaxpy(Machine machine, int n) => new Workload<float, float>
    {
        Width = n,
        Inputs = [Data.Noise(n, 1)],
        Initial = Data.Noise(n, 2),
        OnClr = (i, inputs, y) => Saxpy(i, 0.3f, inputs[0], y),
        Ours = (inputs, y) => machine.Ours.Saxpy(n, 0.3f, inputs[0], y),
        Fast = (inputs, y) => machine.Ours.SaxpyFast(n, 0.3f, inputs[0], y),
        Cuda = Nvidia.Work.Saxpy,
        LoadIlgpu = accelerator =>
        {
            var kernel = accelerator.LoadStreamKernel<float, ArrayView<float>, ArrayView<float>>(IlgpuSaxpy);
            return (groups, inputs, y) => kernel(groups, 0.3f, inputs[0], y);
        },
        Near = (expected, actual) => Data.Near(expected, actual, 1e-6),
    }.Compare(machine);

    static Result CompareSum(Machine machine, int n)
    {
        float[] a = Data.Noise(n, 1), b = Data.Noise(n, 2), c = new float[n];
        double ours = Time("cil2spv", () => machine.Ours.For(0, n, i => c[i] = a[i] + b[i]));
        if (machine.Ilgpu is not Accelerator accelerator)
            return new(ours, "Parallel.For", Time("Parallel.For", () => Parallel.For(0, n, i => c[i] = a[i] + b[i])));

        var kernel = accelerator
            .LoadAutoGroupedStreamKernel<Index1D, ArrayView<float>, ArrayView<float>, ArrayView<float>>(IlgpuSum);
        using MemoryBuffer1D<float, Stride1D.Dense> deviceA = accelerator.Allocate1D<float>(n),
            deviceB = accelerator.Allocate1D<float>(n), deviceC = accelerator.Allocate1D<float>(n);
        double theirs = Time(Peer.Name, () =>
        {
            deviceA.CopyFromCPU(a);
            deviceB.CopyFromCPU(b);
            kernel(n, deviceA.View, deviceB.View, deviceC.View);
            deviceC.CopyToCPU(c);
        });
        return new(ours, Peer.Name, theirs, "its buffers are allocated beforehand");

        double Time(string who, Action sum)
        {
            Array.Clear(c);
            double time = Clock.Median(sum);
            Data.Verify(Enumerable.Range(0, n).All(i => c[i] == a[i] + b[i]), who);
            return time;
        }
    }
}
