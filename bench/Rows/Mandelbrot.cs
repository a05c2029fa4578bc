using ILGPU;
using ILGPU.Runtime;

namespace Bench.Rows;

/// <summary>Arithmetic in a loop whose length differs between work items.</summary>
static class Mandelbrot
{
    const int MaxSteps = 1000;

    public static IEnumerable<Row> Rows(Machine machine)
    {
        int size = machine.Size(4096, 128);
        yield return new($"Mandelbrot, {size} square, {MaxSteps} steps", () => Compare(machine, size));
    }

    [GpuKernel(Rank = 2)]
    public static void Escape(int y, int x, int size, float pitch, Span<int> steps) =>
        steps[y * size + x] = Steps(y, x, pitch);

    [GpuKernel(Rank = 2, FastMath = true)]
    public static void EscapeFast(int y, int x, int size, float pitch, Span<int> steps) =>
        Escape(y, x, size, pitch, steps);

    static void IlgpuEscape(int size, float pitch, ArrayView<int> steps)
    {
        int y = Grid.GlobalIndex.Y, x = Grid.GlobalIndex.X;
        steps[y * size + x] = Steps(y, x, pitch);
    }

    // ILGPU moves what only the loop uses into the loop, and then takes up to four times as long. So the first step
    // stands before it.
    static int Steps(int row, int column, float pitch)
    {
        float real = -2f + column * pitch, imaginary = -1.5f + row * pitch;
        float x = real, y = imaginary;
        int steps = 1;
        while (steps < MaxSteps && x * x + y * y <= 4f)
        {
            float next = x * x - y * y + real;
            y = 2f * x * y + imaginary;
            x = next;
            steps++;
        }
        return steps;
    }

    static Result Compare(Machine machine, int size) => new Workload<int, int>
    {
        Height = size,
        Width = size,
        Inputs = [],
        OnClr = (i, _, steps) => Escape(i / size, i % size, size, 3f / size, steps),
        Ours = (_, steps) => machine.Ours.Escape(size, size, size, 3f / size, steps),
        Fast = (_, steps) => machine.Ours.EscapeFast(size, size, size, 3f / size, steps),
        Cuda = Nvidia.Work.Mandelbrot,
        LoadIlgpu = accelerator =>
        {
            var kernel = accelerator.LoadStreamKernel<int, float, ArrayView<int>>(IlgpuEscape);
            return (groups, _, steps) => kernel(groups, size, 3f / size, steps);
        },
        Near = (expected, actual) => expected == actual,
        Outliers = 0.02,
    }.Compare(machine);
}
