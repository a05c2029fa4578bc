using ILGPU;
using ILGPU.Runtime;

namespace Bench.Rows;

/// <summary>The matrix product as a textbook writes it.</summary>
static class Matrices
{
    public static IEnumerable<Row> Rows(Machine machine)
    {
        int n = machine.Size(4096, 128);
        yield return new($"Naive matrix product, {n} square", () => Compare(machine, n));
    }

    [GpuKernel(Rank = 2)]
    public static void Product(int row, int column, int n, ReadOnlySpan<float> a, ReadOnlySpan<float> b, Span<float> c)
    {
        float sum = 0;
        for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + column];
        c[row * n + column] = sum;
    }

    [GpuKernel(Rank = 2, FastMath = true)]
    public static void ProductFast(
        int row, int column, int n, ReadOnlySpan<float> a, ReadOnlySpan<float> b, Span<float> c) =>
        Product(row, column, n, a, b, c);

    static void IlgpuProduct(int n, ArrayView<float> a, ArrayView<float> b, ArrayView<float> c)
    {
        int row = Grid.GlobalIndex.Y, column = Grid.GlobalIndex.X;
        float sum = 0;
        for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + column];
        c[row * n + column] = sum;
    }

    static Result Compare(Machine machine, int n) => new Workload<float, float>
    {
        Height = n,
        Width = n,
        Inputs = [Data.Noise(n * n, 1), Data.Noise(n * n, 2)],
        OnClr = (i, inputs, c) => Product(i / n, i % n, n, inputs[0], inputs[1], c),
        Ours = (inputs, c) => machine.Ours.Product(n, n, n, inputs[0], inputs[1], c),
        Fast = (inputs, c) => machine.Ours.ProductFast(n, n, n, inputs[0], inputs[1], c),
        Cuda = Nvidia.Work.NaiveProduct,
        LoadIlgpu = accelerator =>
        {
            var kernel = accelerator
                .LoadStreamKernel<int, ArrayView<float>, ArrayView<float>, ArrayView<float>>(IlgpuProduct);
            return (groups, inputs, c) => kernel(groups, n, inputs[0], inputs[1], c);
        },
        Near = (expected, actual) => Data.Near(expected, actual, 1e-4),
    }.Compare(machine);
}
