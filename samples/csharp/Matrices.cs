// Multiplies square matrices in three ways: by the plain loop, with tiles in shared memory, and by the library.
using Cil2Spv;

static class Matrices
{
    const int Tile = 16;

    [GpuKernel(Rank = 2)]
    public static void Naive(int row, int column, ReadOnlySpan<float> a, ReadOnlySpan<float> b, Span<float> c, int n)
    {
        float sum = 0;
        for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + column];
        c[row * n + column] = sum;
    }

    // A group loads each tile once, and all its work items read it. n is a multiple of Tile.
    [GpuKernel(Rank = 2, GroupSize = [Tile, Tile])]
    public static void Tiled(int row, int column, ReadOnlySpan<float> a, ReadOnlySpan<float> b, Span<float> c, int n)
    {
        Span<float> left = Workgroup.Shared<float>(Tile * Tile), right = Workgroup.Shared<float>(Tile * Tile);
        int y = Workgroup.LocalY, x = Workgroup.LocalX;
        float sum = 0;
        for (int start = 0; start < n; start += Tile)
        {
            left[y * Tile + x] = a[row * n + start + x];
            right[y * Tile + x] = b[(start + y) * n + column];
            Workgroup.Barrier();
            for (int k = 0; k < Tile; k++) sum += left[y * Tile + k] * right[k * Tile + x];
            Workgroup.Barrier();
        }
        c[row * n + column] = sum;
    }

    public static void Run(bool small)
    {
        // Sums of small whole numbers are exact in any order.
        int n = small ? 64 : 1024;
        float[] left = new Random(1).GetItems<float>([-2, -1, 0, 1, 2], n * n), right = [.. left.Reverse()];
        float[] expected = new float[n * n];
        Clock.Time("naive, on the CPU", () => Gpu.Cpu.Naive(n, n, left, right, expected, n));

        GpuDevice gpu = Gpu.Default;
        using GpuBuffer<float> a = gpu.Upload(left), b = gpu.Upload(right), c = gpu.Allocate<float>(n * n);
        Measure("naive", () => gpu.Naive(n, n, a, b, c, n));
        Measure("tiled", () => gpu.Tiled(n, n, a, b, c, n));
        Measure("GpuMatrix.Multiply", () => GpuMatrix.Multiply(a, b, c, n, n, n));

        void Measure(string label, Action multiply)
        {
            // The first launch loads the kernel. Launches on buffers are queued, so the timing includes a wait.
            c.Fill(float.NaN);
            multiply();
            Check.Same(c.ToArray(), expected);
            Clock.Time(label, () =>
            {
                multiply();
                gpu.Synchronize();
            });
        }
    }
}
