using System.Numerics;

namespace Cil2Spv.Tests;

public class ScanTests
{
    [Theory, OnDevices]
    public void ScansEveryLength(string name)
    {
        // Around one tile, and so many tiles that their sums are scanned.
        foreach (int length in (int[])[0, 1, 1919, 1920, 1921, 70_001, 4_000_037])
        {
            AssertScans(Named(name), Noise<int>(length));
        }
    }

    [Fact]
    public void ScansEveryWidth()
    {
        short[] noise = Noise<short>(5003);
        AssertScans(FirstGpu, Noise<sbyte>(5003));
        AssertScans(FirstGpu, noise);
        AssertScans(FirstGpu, Noise<long>(5003));
        AssertScans(FirstGpu, Array.ConvertAll(noise, value => (float)(value >> 6)));
        AssertScans(FirstGpu, Array.ConvertAll(noise, value => value / 4.0));
        AssertScans(FirstGpu, Array.ConvertAll(noise, value => value * 0.01m));
        AssertScans(FirstGpu, new decimal[32]);
    }

    [Fact]
    public void RoundsDecimalsAsALoopDoes()
    {
        AssertScans<decimal>(FirstGpu, []);
        AssertScans(FirstGpu, [.. Count(5003).Select(i => i switch { 1500 => 1e27m, 4000 => -1e27m, _ => 0.004m })]);
    }

    [Fact]
    public void KeepsAnInfinityOutOfEarlierSums() =>
        AssertScans(FirstGpu, [.. Count(5003).Select(i => i == 3000 ? float.PositiveInfinity : 1)]);

    [Fact]
    public void RoundsTheSameWayOnEachRun()
    {
        float[] values = [.. Count(70_001, first: 1).Select(i => 1f / i)];
        using GpuBuffer<float> first = FirstGpu.Upload(values), second = FirstGpu.Upload(values);
        first.InclusiveScan();
        second.InclusiveScan();
        Assert.Equal(values.Sum(value => (double)value), first.ToArray()[^1], tolerance: 1e-5);
        Assert.Equal(first.ToArray(), second.ToArray());
    }

    [Theory, OnDevices]
    public void ThrowsWhatTheAdditionThrows(string name)
    {
        using GpuBuffer<decimal> values = Named(name).Upload([decimal.MaxValue, 1]);
        Assert.Throws<OverflowException>(() =>
        {
            values.InclusiveScan();
            values.ToArray();
        });
    }

    [Theory, OnDevices]
    public void AnExclusiveScanNeverAddsTheLastElement(string name)
    {
        foreach (int length in (int[])[2, 32, 33, 1025])
        {
            using GpuBuffer<decimal> values = Named(name).Upload([1, .. new decimal[length - 2], decimal.MaxValue]);
            values.ExclusiveScan();
            Assert.Equal([0, .. Enumerable.Repeat(1m, length - 1)], values.ToArray());
        }
    }

    [Theory, OnDevices]
    public void RefusesMisuse(string name)
    {
        GpuBuffer<int> disposed = Named(name).Allocate<int>(0);
        disposed.Dispose();
        Assert.Throws<ObjectDisposedException>(() => disposed.Fill(1));
        Assert.Throws<ObjectDisposedException>(disposed.InclusiveScan);
        Assert.Throws<ObjectDisposedException>(disposed.ExclusiveScan);
        Assert.Throws<ArgumentNullException>("values", () => GpuBufferExtensions.InclusiveScan<int>(null!));
    }

    private static void AssertScans<T>(GpuDevice device, T[] values)
        where T : unmanaged, INumberBase<T>
    {
        T total = T.Zero;
        T[] sums = [T.Zero, .. values.Select(value => total += value)], padded = [T.One, .. values, T.One];
        using GpuBuffer<T> inclusive = device.Upload(padded), exclusive = device.Upload(padded);
        inclusive.Slice(1, values.Length).InclusiveScan();
        exclusive.Slice(1, values.Length).ExclusiveScan();
        string what = $"{values.Length} of {typeof(T)}";
        Assert.True(inclusive.ToArray().SequenceEqual([T.One, .. sums[1..], T.One]), what);
        Assert.True(exclusive.ToArray().SequenceEqual([T.One, .. sums[..^1], T.One]), what);
    }
}
