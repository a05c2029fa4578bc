using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Cil2Spv.Algorithms;

namespace Cil2Spv.Tests;

public class SortTests
{
    // Around one launch, one tile, and the tiles whose counts are scanned.
    private static readonly int[] Lengths = [0, 1, 2, 33, 2048, 2049, 3072, 3073, 200_003];

    private enum Level : short { Low = -5, High = 5 }

    [Theory, OnDevices]
    public void SortsEveryLength(string name)
    {
        foreach (int length in name == "single" ? Lengths[..^1] : Lengths)
        {
            AssertSorts(Named(name), Noise<int>(length));
        }
    }

    [Theory, InlineData(100), InlineData(7001)]
    public void SortsEveryPrimitive(int length)
    {
        AssertSorts(FirstGpu, Noise<sbyte>(length));
        AssertSorts(FirstGpu, Array.ConvertAll(Noise<sbyte>(length), value => value > 0));
        AssertSorts(FirstGpu, Noise<char>(length));
        AssertSorts(FirstGpu, Noise<Level>(length));
        AssertSorts(FirstGpu, Noise<uint>(length));
        AssertSorts(FirstGpu, Noise<nint>(length));
        AssertSorts(FirstGpu, Noise<ulong>(length));
    }

    [Theory, InlineData("vulkan", 100), InlineData("vulkan", 7001), InlineData("cpu", 7001)]
    public void PutsNaNsFirstAndKeepsZerosInTheirOrder(string name, int length)
    {
        double[] special = [0.0, -0.0, double.NaN, -double.NaN, double.NegativeInfinity, double.PositiveInfinity];
        GpuDevice device = Named(name);
        AssertSorts(device, [.. Noise<float>(length).Select((value, i) => i % 5 == 0 ? (float)special[i % 6] : value)]);
        AssertSorts(device, [.. Noise<double>(length).Select((value, i) => i % 5 == 0 ? special[i % 6] : value)]);
    }

    [Fact]
    public void SortsEqualAndOrderedKeys()
    {
        AssertSorts(FirstGpu, [.. Enumerable.Repeat(-1, 7001)]);
        AssertSorts(FirstGpu, [.. Count(7001).Reverse()]);
    }

    [Theory, InlineData("vulkan", 100), InlineData("vulkan", 5003), InlineData("cpu", 5003)]
    public void SortsStructsByTheirComparison(string name, int length)
    {
        short[] noise = Noise<short>(length);
        AssertSorts(Named(name), [.. noise.Select((x, i) => new decimal(x & 63, 0, 0, x < 0, (byte)(i % 3)))]);
        AssertSorts(Named(name), [.. noise.Select((value, i) => new Ranked(value >> 8, i))]);
        AssertSorts(Named(name), Noise<Half>(length));
    }

    [Theory, InlineData("vulkan", 100), InlineData("vulkan", 7001), InlineData("cpu", 7001)]
    public void MovesItemsOfAnySizeWithinSlices(string name, int length)
    {
        AssertMoves<byte, byte>(Named(name), length);
        AssertMoves<byte, int>(Named(name), length);
        AssertMoves<short, Triple>(Named(name), length);
        AssertMoves<long, Guid>(Named(name), length);
    }

    [Fact]
    public void SortsByLowBits()
    {
        uint[] values = Array.ConvertAll(Noise<uint>(7001), value => value >> 13);
        using GpuBuffer<uint> keys = FirstGpu.Upload(values), items = FirstGpu.Upload(values);
        RadixSort.SortLowBits(keys, items, bits: 19);
        Assert.Equal(values.Order(), keys.ToArray());
        Assert.Equal(values.Order(), items.ToArray());
    }

    [Theory, OnDevices]
    public void ThrowsWhatTheComparisonThrows(string name)
    {
        using GpuBuffer<Ranked> keys = Named(name).Upload([new Ranked(1, 0), new Ranked(2, -1), new Ranked(0, 2)]);
        Assert.Throws<NotSupportedException>(() =>
        {
            keys.Sort();
            keys.ToArray();
        });
    }

    [Fact]
    public void ShowsNoFreedDataAfterTheComparisonThrows()
    {
        const int Length = 1000, Secret = 0x5EC2E7;
        GpuDevice device = PrivateGpu(memoryLimit: 24 << 20);
        using GpuBuffer<Ranked> keys = device.Upload<Ranked>([.. Count(Length).Select(i => new Ranked(i, i % 9 - 1))]);
        using GpuBuffer<int> items = device.Allocate<int>(Length);
        using (GpuBuffer<int> likeItems = device.Allocate<int>(Length), likeKeys = device.Allocate<int>(2 * Length))
        {
            likeItems.Fill(Secret);
            likeKeys.Fill(Secret);
            device.Synchronize();
        }

        keys.Sort(items);
        Assert.Throws<NotSupportedException>(device.Synchronize);
        Assert.DoesNotContain(keys.ToArray(), key => key.Id == Secret);
        Assert.DoesNotContain(Secret, items.ToArray());
    }

    [Theory, OnDevices(Combined = true)]
    public void RefusesMisuse(string name)
    {
        using GpuBuffer<int> keys = Named(name).Allocate<int>(10), disposed = keys.Slice(0, 10);
        using GpuBuffer<int> elsewhere = (keys.Device.IsVulkan ? Gpu.Cpu : FirstGpu).Allocate<int>(10);
        disposed.Dispose();
        Assert.Throws<ArgumentException>("items", () => keys.Slice(0, 6).Sort(keys.Slice(6, 4)));
        Assert.Throws<ArgumentException>("items", () => keys.Slice(0, 5).Sort(keys.Slice(4, 5)));
        Assert.Throws<ArgumentException>(() => keys.Sort(elsewhere));
        Assert.Throws<ArgumentNullException>("items", () => keys.Sort<int, int>(null!));
        Assert.Throws<ObjectDisposedException>(disposed.Sort);
        Assert.Throws<ObjectDisposedException>(() => keys.Sort(disposed));
    }

    [Fact]
    public void FreesItsMemoryAndChangesNothingWithoutEnough()
    {
        const int Length = 1 << 20;
        GpuDevice device = PrivateGpu(memoryLimit: 24 << 20);
        int[] values = [.. Count(Length).Reverse()];
        using GpuBuffer<int> keys = device.Upload(values);
        using GpuBuffer<long> items = device.Allocate<long>(Length);
        Assert.Throws<GpuException>(() => keys.Sort(items));
        Assert.True(values.AsSpan().SequenceEqual(keys.ToArray()));
        keys.Sort();
        keys.Sort();
        Assert.True(Count(Length).AsSpan().SequenceEqual(keys.ToArray()));
    }

    [Fact]
    public void CompilesOnlyKernelsForThisAssemblysTypes()
    {
        using Stream modules = typeof(SortTests).Assembly.GetManifestResourceStream("Cil2Spv.Modules")!;
        string text = new StreamReader(modules, System.Text.Encoding.Latin1).ReadToEnd();
        Assert.Contains("MergeRuns[Cil2Spv.Tests.SortTests+Ranked", text);
        Assert.DoesNotContain("MergeRuns[System.Int32", text);
        Assert.DoesNotContain("RadixPass::", text);
    }

    private static void AssertSameBits<T>(T[] expected, T[] actual)
        where T : unmanaged =>
        Assert.True(
            MemoryMarshal.AsBytes(expected.AsSpan()).SequenceEqual(MemoryMarshal.AsBytes(actual.AsSpan())),
            $"{expected.Length} of {typeof(T)}");

    private static void AssertSorts<T>(GpuDevice device, T[] values)
        where T : unmanaged
    {
        int[] order = [.. Count(values.Length).OrderBy(i => values[i])];
        using GpuBuffer<T> alone = device.Upload(values), keys = device.Upload(values);
        using GpuBuffer<int> positions = device.Upload(Count(values.Length));
        alone.Sort();
        keys.Sort(positions);
        AssertSameBits(Array.ConvertAll(order, i => values[i]), alone.ToArray());
        AssertSameBits(alone.ToArray(), keys.ToArray());
        AssertSameBits(order, positions.ToArray());
    }

    private static void AssertMoves<TKey, TItem>(GpuDevice device, int length)
        where TKey : unmanaged
        where TItem : unmanaged
    {
        TKey[] keys = Noise<TKey>(length + 2);
        TItem[] items = Noise<TItem>(length + 5);
        using GpuBuffer<TKey> keyBuffer = device.Upload(keys);
        using GpuBuffer<TItem> itemBuffer = device.Upload(items);
        keyBuffer.Slice(1, length).Sort(itemBuffer.Slice(3, length + 1));
        int[] order = [.. Count(length).OrderBy(i => keys[1 + i])];
        AssertSameBits([keys[0], .. order.Select(i => keys[1 + i]), keys[^1]], keyBuffer.ToArray());
        AssertSameBits([.. items[..3], .. order.Select(i => items[3 + i]), .. items[^2..]], itemBuffer.ToArray());
    }

    private readonly record struct Ranked(int Rank, int Id) : IComparable<Ranked>
    {
        public int CompareTo(Ranked other) => Id < 0 ? throw new NotSupportedException() : Rank.CompareTo(other.Rank);
    }

    [InlineArray(3)]
    private struct Triple
    {
        private byte first;
    }
}
