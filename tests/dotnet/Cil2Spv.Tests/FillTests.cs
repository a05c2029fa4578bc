using System.Numerics;

namespace Cil2Spv.Tests;

public class FillTests
{
    [Theory, OnDevices(Combined = true)]
    public void FillsSlicesOfAnyElementSize(string name)
    {
        AssertFills(Named(name), (byte)7);
        AssertFills(Named(name), -0.0);
        AssertFills(Named(name), new Vector3(1, 2, 3));
        AssertFills(Named(name), ((short)1, (short)2));
    }

    private static void AssertFills<T>(GpuDevice device, T value)
        where T : unmanaged
    {
        using GpuBuffer<T> buffer = device.Allocate<T>(1003);
        buffer.Slice(1, 1001).Fill(value);
        buffer.Slice(1003, 0).Fill(value);
        Assert.Equal([default, .. Enumerable.Repeat(value, 1001), default], buffer.ToArray());
    }
}
