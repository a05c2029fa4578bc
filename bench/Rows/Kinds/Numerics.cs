using ILGPU;
using ILGPU.Runtime;

namespace Bench.Rows.Kinds;

/// <summary>Gives each point of 8 dimensions the nearest of 32 centres. The kernel knows neither number.</summary>
static class Clusters
{
    [GpuKernel]
    public static void Assign(
        int i, int k, int width, ReadOnlySpan<float> points, ReadOnlySpan<float> centres, Span<int> labels)
    {
        (int best, float least) = (0, float.MaxValue);
        for (int centre = 0; centre < k; centre++)
        {
            float distance = 0;
            for (int d = 0; d < width; d++) distance += Square(points[i * width + d] - centres[centre * width + d]);
            if (distance < least) (best, least) = (centre, distance);
        }
        labels[i] = best;
    }

    static void IlgpuAssign(int k, int width, ArrayView<float> points, ArrayView<float> centres, ArrayView<int> labels)
    {
        int i = Grid.GlobalIndex.X;
        if (i >= labels.IntLength) return;
        (int best, float least) = (0, float.MaxValue);
        for (int centre = 0; centre < k; centre++)
        {
            float distance = 0;
            for (int d = 0; d < width; d++) distance += Square(points[i * width + d] - centres[centre * width + d]);
            if (distance < least) (best, least) = (centre, distance);
        }
        labels[i] = best;
    }

    static float Square(float x) => x * x;

    public static Result Compare(Trial trial, int n)
    {
        int k = 32, width = 8;
        Shared<float> input = trial.Share(Data.Noise(n * width, 1)), means = trial.Share(Data.Noise(k * width, 2));
        Shared<int> output = trial.Share(new int[n]);
        var (points, centres, labels) = (input.Ours, means.Ours, output.Ours);
        var kernel = trial.Ilgpu
            .LoadStreamKernel<int, int, ArrayView<float>, ArrayView<float>, ArrayView<int>>(IlgpuAssign);
        Forms forms = new(
            () => trial.Gpu.Assign(n, k, width, points, centres, labels),
            () => trial.Gpu.For(0, n, i => Assign(i, k, width, points.AsSpan(), centres.AsSpan(), labels.AsSpan())),
            () => trial.Gpu.For(0, n, [GpuKernel(Unchecked = true)] (int i) =>
                Assign(i, k, width, points.AsSpan(), centres.AsSpan(), labels.AsSpan())));
        return trial.Compare(new(n, 1), output,
            (_, i) => Assign(i, k, width, input.Host, means.Host, output.Host), forms,
            groups => kernel(groups, k, width, input.Theirs, means.Theirs, output.Theirs));
    }
}

/// <summary>Gaussian elimination in a local copy of each system, whose diagonal dominates.</summary>
static class Solves
{
    const int Size = 4, Width = Size + 1, Entries = Size * Width;

    [GpuKernel]
    public static void Solve(int i, ReadOnlySpan<float> systems, Span<float> x)
    {
        Span<float> m = stackalloc float[Entries];
        for (int e = 0; e < Entries; e++) m[e] = systems[i * Entries + e];
        for (int pivot = 0; pivot < Size; pivot++)
            for (int row = 0; row < Size; row++)
            {
                if (row == pivot) continue;
                float factor = m[row * Width + pivot] / m[pivot * Width + pivot];
                for (int column = pivot; column < Width; column++)
                    m[row * Width + column] -= factor * m[pivot * Width + column];
            }
        for (int row = 0; row < Size; row++) x[i * Size + row] = m[row * Width + Size] / m[row * Width + row];
    }

    static void IlgpuSolve(ArrayView<float> systems, ArrayView<float> x)
    {
        int i = Grid.GlobalIndex.X;
        if (i * Size >= x.IntLength) return;
        ArrayView<float> m = LocalMemory.Allocate<float>(Entries);
        for (int e = 0; e < Entries; e++) m[e] = systems[i * Entries + e];
        for (int pivot = 0; pivot < Size; pivot++)
            for (int row = 0; row < Size; row++)
            {
                if (row == pivot) continue;
                float factor = m[row * Width + pivot] / m[pivot * Width + pivot];
                for (int column = pivot; column < Width; column++)
                    m[row * Width + column] -= factor * m[pivot * Width + column];
            }
        for (int row = 0; row < Size; row++) x[i * Size + row] = m[row * Width + Size] / m[row * Width + row];
    }

    public static Result Compare(Trial trial, int n)
    {
        float[] numbers = Data.Noise(n * Entries, 1);
        for (int row = 0; row < n * Size; row++) numbers[row * Width + row % Size] += Size;
        Shared<float> input = trial.Share(numbers), output = trial.Share(new float[n * Size]);
        GpuBuffer<float> systems = input.Ours, x = output.Ours;
        var kernel = trial.Ilgpu.LoadStreamKernel<ArrayView<float>, ArrayView<float>>(IlgpuSolve);
        Forms forms = new(
            () => trial.Gpu.Solve(n, systems, x),
            () => trial.Gpu.For(0, n, i => Solve(i, systems.AsSpan(), x.AsSpan())),
            () => trial.Gpu.For(0, n, [GpuKernel(Unchecked = true)] (int i) => Solve(i, systems.AsSpan(), x.AsSpan())));
        return trial.Compare(new(n, 1), output, (_, i) => Solve(i, numbers, output.Host), forms,
            groups => kernel(groups, input.Theirs, output.Theirs));
    }
}
