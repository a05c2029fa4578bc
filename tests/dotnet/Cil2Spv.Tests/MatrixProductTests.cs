using System.Numerics;

namespace Cil2Spv.Tests;

public class MatrixProductTests
{
    [Theory, OnDevices]
    public void MultipliesEveryShape(string name)
    {
        // Small tiles, large ones, thin matrices, layers, and a depth that no single loop may cover.
        (int, int, int)[] shapes =
        [
            (1, 1, 1), (0, 3, 2), (2, 0, 3), (33, 17, 65), (5, 20_001, 6), (1030, 9, 449), (70, 301, 3), (2, 301, 70),
            (1, 600_001, 1),
        ];
        foreach ((int m, int k, int n) in shapes)
        {
            AssertMultiplies<float>(Named(name), m, k, n);
        }
    }

    [Fact]
    public void MultipliesLargeTilesInLayers() => AssertMultiplies<int>(FirstGpu, 65, 515, 4033);

    [Theory, OnDevices]
    public void MultipliesEveryKindOfNumber(string name)
    {
        AssertMultiplies<sbyte>(Named(name), 7, 30, 37);
        AssertMultiplies<short>(Named(name), 2, 40_000, 3);
        AssertMultiplies<long>(Named(name), 33, 300, 65);
        AssertMultiplies<double>(Named(name), 65, 7, 4033);
        AssertMultiplies<decimal>(Named(name), 3, 5, 4);
        AssertMultiplies<Complex>(Named(name), 3, 5, 4);
    }

    [Theory, OnDevices]
    public void KeepsAnInfinityInItsRow(string name)
    {
        using GpuBuffer<float> a = Named(name).Upload([1, float.PositiveInfinity, .. Enumerable.Repeat(1f, 8)]);
        using GpuBuffer<float> b = a.Device.Upload([.. Enumerable.Repeat(3f, 10)]), c = a.Device.Allocate<float>(25);
        GpuMatrix.Multiply(a, b, c, 5, 2, 5);
        Assert.Equal(Count(25).Select(i => i < 5 ? float.PositiveInfinity : 6), c.ToArray());
    }

    [Theory, OnDevices(Combined = true)]
    public void SquaresInPlace(string name)
    {
        using GpuBuffer<int> matrix = Named(name).Upload([1, 2, 3, 4, 9]);
        GpuMatrix.Multiply(matrix, matrix, matrix, 2, 2, 2);
        Assert.Equal([7, 10, 15, 22, 9], matrix.ToArray());
    }

    [Theory, OnDevices]
    public void RefusesMisuse(string name)
    {
        using GpuBuffer<float> six = Named(name).Allocate<float>(6), disposed = six.Slice(0, 6);
        using GpuBuffer<float> elsewhere = (six.Device.IsVulkan ? Gpu.Cpu : FirstGpu).Allocate<float>(6);
        disposed.Dispose();
        Assert.Throws<ArgumentException>("a", () => GpuMatrix.Multiply(six, six, six, 1 << 16, 1 << 16, 0));
        Assert.Throws<ArgumentException>("b", () => GpuMatrix.Multiply(six, six, six, 1, 4, 2));
        Assert.Throws<ArgumentException>("c", () => GpuMatrix.Multiply(six, six, six, 3, 2, 3));
        Assert.Throws<ArgumentException>(() => GpuMatrix.Multiply(six, elsewhere, six, 1, 1, 1));
        Assert.Throws<ArgumentOutOfRangeException>(() => GpuMatrix.Multiply(six, six, six, 1, -1, 1));
        Assert.Throws<ObjectDisposedException>(() => GpuMatrix.Multiply(disposed, six, six, 0, 0, 0));
    }

    // Small whole numbers, so that the order of the additions does not matter.
    private static void AssertMultiplies<T>(GpuDevice device, int m, int k, int n)
        where T : unmanaged, INumberBase<T>
    {
        var random = new Random(k);
        int[] a = [.. Count(m * k).Select(_ => random.Next(-4, 5))];
        int[] b = [.. Count(k * n).Select(_ => random.Next(-4, 5))];
        using GpuBuffer<T> left = device.Upload(Array.ConvertAll(a, T.CreateTruncating));
        using GpuBuffer<T> right = device.Upload(Array.ConvertAll(b, T.CreateTruncating));
        using GpuBuffer<T> product = device.Allocate<T>(m * n + 2);
        product.Fill(T.One);
        GpuMatrix.Multiply(left, right, product.Slice(1, m * n + 1), m, k, n);
        T[] expected = [T.One, .. Count(m * n).Select(Element), T.One];
        Assert.True(expected.SequenceEqual(product.ToArray()), $"{m} x {k} x {n} of {typeof(T)}");

        T Element(int index)
        {
            int sum = 0;
            for (int depth = 0; depth < k; depth++)
            {
                sum += a[index / n * k + depth] * b[depth * n + index % n];
            }

            return T.CreateTruncating(sum);
        }
    }
}
