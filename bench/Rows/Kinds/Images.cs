using ILGPU;
using ILGPU.Runtime;

namespace Bench.Rows.Kinds;

static class Transpose
{
    [GpuKernel(Rank = 2)]
    public static void Flip(int y, int x, int n, ReadOnlySpan<float> a, Span<float> b) => b[x * n + y] = a[y * n + x];

    static void IlgpuFlip(int n, ArrayView<float> a, ArrayView<float> b)
    {
        int y = Grid.GlobalIndex.Y, x = Grid.GlobalIndex.X;
        if (x < n && y < n) b[x * n + y] = a[y * n + x];
    }

    public static Result Compare(Trial trial, int n)
    {
        Shared<float> input = trial.Share(Data.Noise(n * n, 1)), output = trial.Share(new float[n * n]);
        GpuBuffer<float> a = input.Ours, b = output.Ours;
        var kernel = trial.Ilgpu.LoadStreamKernel<int, ArrayView<float>, ArrayView<float>>(IlgpuFlip);
        Forms forms = new(
            () => trial.Gpu.Flip(n, n, n, a, b),
            () => trial.Gpu.For2D(n, n, (y, x) => b[x * n + y] = a[y * n + x]),
            () => trial.Gpu.For2D(n, n, [GpuKernel(Unchecked = true)] (y, x) => b[x * n + y] = a[y * n + x]));
        return trial.Compare(new(n, n), output, (y, x) => Flip(y, x, n, input.Host, output.Host), forms,
            groups => kernel(groups, n, input.Theirs, output.Theirs));
    }
}

/// <summary>Finds the edges in a grey image.</summary>
static class Sobel
{
    [GpuKernel(Rank = 2)]
    public static void Edges(int y, int x, int n, ReadOnlySpan<byte> a, Span<byte> b)
    {
        if (x < 1 || y < 1 || x >= n - 1 || y >= n - 1) return;
        int i = y * n + x;
        b[i] = Slope(a[i - n - 1], a[i - n], a[i - n + 1], a[i - 1], a[i + 1], a[i + n - 1], a[i + n], a[i + n + 1]);
    }

    static void IlgpuEdges(int n, ArrayView<byte> a, ArrayView<byte> b)
    {
        int y = Grid.GlobalIndex.Y, x = Grid.GlobalIndex.X, i = y * n + x;
        if (x < 1 || y < 1 || x >= n - 1 || y >= n - 1) return;
        b[i] = Slope(a[i - n - 1], a[i - n], a[i - n + 1], a[i - 1], a[i + 1], a[i + n - 1], a[i + n], a[i + n + 1]);
    }

    static byte Slope(
        int northWest, int north, int northEast, int west, int east, int southWest, int south, int southEast)
    {
        int across = northEast + 2 * east + southEast - northWest - 2 * west - southWest;
        int down = southWest + 2 * south + southEast - northWest - 2 * north - northEast;
        return (byte)Math.Min(255, Math.Abs(across) + Math.Abs(down));
    }

    public static Result Compare(Trial trial, int n)
    {
        Shared<byte> input = trial.Share(Array.ConvertAll(Data.Noise(n * n, 1, 0, 100), grey => (byte)grey));
        Shared<byte> output = trial.Share(new byte[n * n]);
        GpuBuffer<byte> a = input.Ours, b = output.Ours;
        var kernel = trial.Ilgpu.LoadStreamKernel<int, ArrayView<byte>, ArrayView<byte>>(IlgpuEdges);
        Forms forms = new(
            () => trial.Gpu.Edges(n, n, n, a, b),
            () => trial.Gpu.For2D(n, n, (y, x) => Edges(y, x, n, a.AsSpan(), b.AsSpan())),
            () => trial.Gpu.For2D(n, n,
                [GpuKernel(Unchecked = true)] (y, x) => Edges(y, x, n, a.AsSpan(), b.AsSpan())));
        return trial.Compare(new(n, n), output, (y, x) => Edges(y, x, n, input.Host, output.Host), forms,
            groups => kernel(groups, n, input.Theirs, output.Theirs));
    }
}
