using ILGPU;
using ILGPU.Runtime;

namespace Bench.Rows;

/// <summary>A 5x5 filter whose reads are clamped at the image's edges.</summary>
static class Convolution
{
    public static IEnumerable<Row> Rows(Machine machine)
    {
        int size = machine.Size(8192, 256);
        yield return new($"5x5 convolution, clamped, {size} square", () => Compare(machine, size));
    }

    [GpuKernel(Rank = 2)]
    public static void Convolve(
        int y, int x, int size, ReadOnlySpan<float> image, ReadOnlySpan<float> weights, Span<float> result)
    {
        float sum = 0;
        for (int dy = -2; dy <= 2; dy++)
            for (int dx = -2; dx <= 2; dx++)
                sum += weights[(dy + 2) * 5 + dx + 2] * image[Clamp(y + dy, size) * size + Clamp(x + dx, size)];
        result[y * size + x] = sum;
    }

    [GpuKernel(Rank = 2, FastMath = true)]
    public static void ConvolveFast(
        int y, int x, int size, ReadOnlySpan<float> image, ReadOnlySpan<float> weights, Span<float> result) =>
        Convolve(y, x, size, image, weights, result);

    static void IlgpuConvolve(int size, ArrayView<float> image, ArrayView<float> weights, ArrayView<float> result)
    {
        int y = Grid.GlobalIndex.Y, x = Grid.GlobalIndex.X;
        float sum = 0;
        for (int dy = -2; dy <= 2; dy++)
            for (int dx = -2; dx <= 2; dx++)
                sum += weights[(dy + 2) * 5 + dx + 2] * image[Clamp(y + dy, size) * size + Clamp(x + dx, size)];
        result[y * size + x] = sum;
    }

    // Math.Clamp can throw, which ILGPU cannot compile.
    static int Clamp(int position, int size) => Math.Min(Math.Max(position, 0), size - 1);

    static Result Compare(Machine machine, int size) => new Workload<float, float>
    {
        Height = size,
        Width = size,
        Inputs = [Data.Noise(size * size, 1), Data.Noise(25, 2)],
        OnClr = (i, inputs, result) => Convolve(i / size, i % size, size, inputs[0], inputs[1], result),
        Ours = (inputs, result) => machine.Ours.Convolve(size, size, size, inputs[0], inputs[1], result),
        Fast = (inputs, result) => machine.Ours.ConvolveFast(size, size, size, inputs[0], inputs[1], result),
        Cuda = Nvidia.Work.Convolution,
        LoadIlgpu = accelerator =>
        {
            var kernel = accelerator
                .LoadStreamKernel<int, ArrayView<float>, ArrayView<float>, ArrayView<float>>(IlgpuConvolve);
            return (groups, inputs, result) => kernel(groups, size, inputs[0], inputs[1], result);
        },
        Near = (expected, actual) => Data.Near(expected, actual, 1e-5),
    }.Compare(machine);
}
