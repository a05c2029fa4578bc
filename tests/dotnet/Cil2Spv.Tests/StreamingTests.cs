namespace Cil2Spv.Tests;

/// <summary>Launches on arrays that are larger than the device's memory.</summary>
public class StreamingTests
{
    private const int Length = 3 << 20;

    private static readonly GpuDevice Small = PrivateGpu(memoryLimit: 8 << 20);

    [Theory]
    [InlineData(1, 2)]
    [InlineData(1, 12)]
    [InlineData(3, 2)]
    [InlineData(2, 1024)]
    public void RowsMayBeLongerThanTheMemoryHolds(int depth, int rows)
    {
        int columns = Length / depth / rows;
        int[] source = Count(Length), sums = new int[Length];
        List<double> reports = [];
        Small.For3D(
            depth,
            rows,
            columns,
            (z, y, x) => sums[(z * rows + y) * columns + x] += source[(z * rows + y) * columns + x],
            new Callback(reports.Add));
        Assert.True(sums.AsSpan().SequenceEqual(source));
        Assert.Equal(reports.Order(), reports);
        Assert.Contains(reports, fraction => fraction is > 0.6 and < 0.9);
    }

    [Fact]
    public void AFaultOrACancellationSkipsTheLaterRows()
    {
        const int Columns = Length / 3;
        int[,] cells = new int[3, Columns];
        var error = Assert.Throws<DivideByZeroException>(
            () => Small.For2D(3, Columns, (y, x) => cells[y, x] = 9 / (y == 0 ? 1 : x - 5)));
        Assert.Contains("work item (1, 5)", error.Message);
        Assert.Equal((9, 0), (cells[0, Columns - 1], cells[2, 6]));

        using var source = new CancellationTokenSource();
        Assert.Throws<OperationCanceledException>(
            () => Small.For2D(3, Columns, (y, x) => cells[y, x] = 1, new Callback(_ => source.Cancel()), source.Token));
        Assert.Equal((1, 0), (cells[0, 0], cells[2, 6]));
    }

    [Fact]
    public void AnArrayThatCannotStreamIsRefusedWithTheReason()
    {
        int[] table = Count(Length), sums = new int[Length];
        var error = Assert.Throws<GpuException>(() => Small.For(0, Length, i =>
        {
            for (int step = 0; step < table[1]; step++) sums[i] += table[table[i + step]];
        }));
        Assert.Contains($"needs {4 * Length} bytes of an array at once", error.Message);
        Assert.False(sums.AsSpan().ContainsAnyExcept(0));
    }

    [Fact]
    public void AFilterNeedsNoRoomForItsSource()
    {
        int[] source = Count(Length);
        Assert.Equal(source.Where(v => v % 99 == 0), source.AsGpu(Small).Where(v => v % 99 == 0).ToArray());
    }
}
