using ILGPU;
using ILGPU.Runtime;

namespace Bench.Rows;

/// <summary>
/// The matrix product through 32x32 tiles of shared memory, as a user writes it on each side, and the library's own
/// against ILGPU's tiles and cuBLAS. Each time is of one call and one wait.
/// </summary>
static class TiledMatrices
{
    const int Tile = 32;

    delegate void Multiply(GpuBuffer<float> a, GpuBuffer<float> b, GpuBuffer<float> c);

    public static IEnumerable<Row> Rows(Machine machine)
    {
        int n = machine.Size(4096, 128);
        yield return new($"32x32 tiled matrix product, {n} square", () =>
            Compare(machine, n, (a, b, c) => machine.Ours.TiledProduct(n, n, n, a, b, c),
                (a, b, c) => machine.Ours.TiledProductFast(n, n, n, a, b, c)));
        foreach (int rows in (int[])[n, machine.Size(1001, 33)])
        {
            yield return new($"GpuMatrix.Multiply, {rows} square", () =>
                Compare(machine, rows, (a, b, c) => GpuMatrix.Multiply(a, b, c, rows, rows, rows)));
        }
    }

    [GpuKernel(Rank = 2, GroupSize = [Tile, Tile])]
    public static void TiledProduct(
        int row, int column, int n, ReadOnlySpan<float> a, ReadOnlySpan<float> b, Span<float> c)
    {
        Span<float> left = Workgroup.Shared<float>(Tile * Tile), right = Workgroup.Shared<float>(Tile * Tile);
        int x = Workgroup.LocalX, y = Workgroup.LocalY;
        float sum = 0;
        for (int start = 0; start < n; start += Tile)
        {
            left[y * Tile + x] = row < n && start + x < n ? a[row * n + start + x] : 0;
            right[y * Tile + x] = column < n && start + y < n ? b[(start + y) * n + column] : 0;
            Workgroup.Barrier();
            for (int k = 0; k < Tile; k++) sum += left[y * Tile + k] * right[k * Tile + x];
            Workgroup.Barrier();
        }
        if (row < n && column < n) c[row * n + column] = sum;
    }

    [GpuKernel(Rank = 2, GroupSize = [Tile, Tile], FastMath = true)]
    public static void TiledProductFast(
        int row, int column, int n, ReadOnlySpan<float> a, ReadOnlySpan<float> b, Span<float> c) =>
        TiledProduct(row, column, n, a, b, c);

    static void IlgpuProduct(int n, ArrayView<float> a, ArrayView<float> b, ArrayView<float> c)
    {
        ArrayView<float> left = SharedMemory.Allocate<float>(Tile * Tile);
        ArrayView<float> right = SharedMemory.Allocate<float>(Tile * Tile);
        int x = Group.IdxX, y = Group.IdxY, row = Grid.GlobalIndex.Y, column = Grid.GlobalIndex.X;
        float sum = 0;
        for (int start = 0; start < n; start += Tile)
        {
            left[y * Tile + x] = row < n && start + x < n ? a[row * n + start + x] : 0;
            right[y * Tile + x] = column < n && start + y < n ? b[(start + y) * n + column] : 0;
            Group.Barrier();
            for (int k = 0; k < Tile; k++) sum += left[y * Tile + k] * right[k * Tile + x];
            Group.Barrier();
        }
        if (row < n && column < n) c[row * n + column] = sum;
    }

    // With `fast`, the row is that of the tiled kernel, which nvidia.cu has too.
    static Result Compare(Machine machine, int n, Multiply multiply, Multiply? fast = null)
    {
        float[] a = Data.Noise(n * n, 1), b = Data.Noise(n * n, 2);
        (int Index, float Value)[] samples = [.. Data.Samples(n * n).Select(i => (i, Element(i)))];
        GpuDevice gpu = machine.Ours;
        using GpuBuffer<float> left = gpu.Upload(a), right = gpu.Upload(b), product = gpu.Allocate<float>(n * n);
        double ours = Time(multiply);
        (string rival, double theirs) = machine.HasCuda
            ? ("ILGPU, 32x32 tiles", TimeIlgpu(machine.Ilgpu!, n, a, b, IsRight))
            : ("Parallel.For", Clock.Median(() => Parallel.For(0, n * n, i => Element(i)), Clock.Briefly));
        Result result = new(ours, rival, theirs) { Nvidia = Nvidia.Multiply(a, b, n, IsRight) };
        return fast is null ? result : result with
        {
            FastMath = Time(fast),
            Cuda = Nvidia.Kernel(Nvidia.Work.TiledProduct, n, [a, b], new float[n * n], [new(Tile, Tile)], IsRight),
        };

        double Time(Multiply launch)
        {
            product.Fill(0);
            double time = Clock.Median(() =>
            {
                launch(left, right, product);
                gpu.Synchronize();
            });
            Data.Verify(IsRight(product.ToArray()), "cil2spv");
            return time;
        }

        float Element(int index)
        {
            float sum = 0;
            for (int k = 0, row = index / n, column = index % n; k < n; k++) sum += a[row * n + k] * b[k * n + column];
            return sum;
        }

        bool IsRight(float[] c) => samples.All(sample => Data.Near(sample.Value, c[sample.Index], 1e-4));
    }

    static double TimeIlgpu(Accelerator accelerator, int n, float[] a, float[] b, Func<float[], bool> isRight)
    {
        var kernel = accelerator
            .LoadStreamKernel<int, ArrayView<float>, ArrayView<float>, ArrayView<float>>(IlgpuProduct);
        using MemoryBuffer1D<float, Stride1D.Dense> left = accelerator.Allocate1D(a), right = accelerator.Allocate1D(b),
            product = accelerator.Allocate1D<float>(n * n);
        int tiles = (n + Tile - 1) / Tile;
        double time = Clock.Median(() =>
        {
            kernel((new Index2D(tiles, tiles), new Index2D(Tile, Tile)), n, left.View, right.View, product.View);
            accelerator.Synchronize();
        }, Clock.Briefly);
        Data.Verify(isRight(product.GetAsArray1D()), Peer.Name);
        return time;
    }
}
