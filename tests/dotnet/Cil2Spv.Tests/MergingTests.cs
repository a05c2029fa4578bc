using Cil2Spv.Native;
using Cil2Spv.Vulkan;

namespace Cil2Spv.Tests;

/// <summary>Launches that are large enough for work items to share a thread.</summary>
public class MergingTests
{
    private const int Tile = 16;

    // A software device cuts a launch with loops into parts that are too small to merge, so this asks only for guards.
    [Theory]
    [InlineData(1024, 1024, 32)]
    [InlineData(1021, 1030, 19)]
    public void TilesOfAProduct(int rows, int columns, int depth)
    {
        int[] a = SmallNumbers(rows * depth), b = SmallNumbers(depth * columns);
        int[] product = Run(rows * columns, counters => counters.GuardedDispatches, (gpu, c) =>
        {
            using GpuBuffer<int> left = gpu.Upload<int>(a), right = gpu.Upload<int>(b);
            gpu.For2D(Padded(rows), Padded(columns), [GpuKernel(GroupSize = [Tile, Tile])] (int row, int column) =>
            {
                Span<int> across = Workgroup.Shared<int>(Tile * Tile), down = Workgroup.Shared<int>(Tile * Tile);
                int x = Workgroup.LocalX, y = Workgroup.LocalY, sum = 0;
                for (int start = 0; start < depth; start += Tile)
                {
                    across[y * Tile + x] = row < rows && start + x < depth ? left[row * depth + start + x] : 0;
                    down[y * Tile + x] =
                        column < columns && start + y < depth ? right[(start + y) * columns + column] : 0;
                    Workgroup.Barrier();
                    for (int k = 0; k < Tile; k++) sum += across[y * Tile + k] * down[k * Tile + x];
                    Workgroup.Barrier();
                }
                if (row < rows && column < columns) c[row * columns + column] = sum;
            });
        });
        for (int at = 0; at < product.Length; at += 37)
        {
            int expected = Count(depth).Sum(k => a[at / columns * depth + k] * b[k * columns + at % columns]);
            Assert.Equal(expected, product[at]);
        }
    }

    [Fact]
    public void AGroupKeepsItsPlacesAndItsZeroedMemory()
    {
        const int Depth = 4, Side = 512;
        int[] seen = Merged(Depth * Side * Side, (gpu, cells) =>
            gpu.For3D(Depth, Side, Side, [GpuKernel(GroupSize = [2, 8, 32])] (int z, int y, int x) =>
            {
                Span<int> tile = Workgroup.Shared<int>(600);
                tile[Workgroup.LocalIndex] = Workgroup.Index * 100 + Workgroup.LocalZ * 10 + Workgroup.LocalY;
                Workgroup.Barrier();
                cells[(z * Side + y) * Side + x] =
                    tile[Workgroup.Size - 1 - Workgroup.LocalIndex] + tile[Workgroup.Size + Workgroup.LocalX];
            }));
        Assert.Equal(seen.Select((_, at) =>
        {
            (int z, int y, int x) = (at / Side / Side, at / Side % Side, at % Side);
            int group = (z / 2 * (Side / 8) + y / 8) * (Side / 32) + x / 32;
            return group * 100 + (1 - z % 2) * 10 + (7 - y % 8);
        }), seen);
    }

    [Theory]
    [InlineData(1 << 20)]
    [InlineData(1_000_003)]
    public void LaunchesInBothDirectionsDoEachWorkItemOnce(int length)
    {
        int[] sums = Merged(length, (gpu, sum) =>
        {
            for (int launch = 0; launch < 3; launch++) gpu.For(0, length, i => sum[i] += i);
        });
        Assert.Equal(Count(length).Select(i => 3 * i), sums);
    }

    [Fact]
    public void RowsInBothDirectionsAreEachDoneOnce()
    {
        const int Rows = 1027, Columns = 1100;
        int[] sums = Merged(Rows * Columns, (gpu, sum) =>
        {
            for (int launch = 0; launch < 3; launch++)
                gpu.For2D(Rows, Columns, (y, x) => sum[y * Columns + x] += y - x);
        });
        Assert.Equal(sums.Select((_, at) => 3 * (at / Columns - at % Columns)), sums);
    }

    [Fact]
    public void TheLowestFaultWinsInBothDirections()
    {
        const int Length = 300_007;
        using GpuBuffer<int> divisors = FirstGpu.Upload<int>([.. Count(Length).Select(i => (i + 1) % 100_001)]);
        for (int launch = 0; launch < 2; launch++)
        {
            FirstGpu.For(0, Length, i => divisors[i] = divisors[i] * 5 / divisors[i]);
            Assert.Contains("work item 100000", Assert.Throws<DivideByZeroException>(FirstGpu.Synchronize).Message);
        }
    }

    [Fact]
    public void AWorkItemThatOnlyReadsAFlagDoesNotLowerIt()
    {
        int count = 64, length = 5;
        int[] data = new int[count * length];
        data[3 * length + 1] = 7;
        int[] flag = Run(1, counters => counters.GuardedDispatches, (gpu, found) => gpu.For(0, count, i =>
        {
            for (int k = 0; k < length; k++)
                if (found[0] == 0 && data[i * length + k] == 7) found[0] = 1;
        }));
        Assert.Equal([1], flag);
    }

    private static int Padded(int length) => (length + Tile - 1) / Tile * Tile;

    private static int[] SmallNumbers(int length) => new Random(length).GetItems<int>(Count(200, -100), length);

    private static int[] Merged(int length, Action<GpuDevice, GpuBuffer<int>> launch) =>
        Run(length, counters => counters.MergedDispatches, launch);

    private static int[] Run(int length, Func<DeviceCounters, long> wanted, Action<GpuDevice, GpuBuffer<int>> launch)
    {
        VulkanDevice gpu = PrivateGpu();
        using GpuBuffer<int> output = gpu.Allocate<int>(length);
        launch(gpu, output);
        int[] results = output.ToArray();
        Assert.True(wanted(gpu.Session.Counters) > 0);
        return results;
    }
}
