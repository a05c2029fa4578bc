using System.Runtime.CompilerServices;
using Cil2Spv.Native;
using Cil2Spv.Vulkan;

namespace Cil2Spv.Tests;

public class BufferTests
{
    [Theory, OnDevices]
    public void CopiesBetweenOverlappingSlices(string name)
    {
        using GpuBuffer<int> buffer = Named(name).Upload(Count(6));
        buffer.Slice(0, 4).CopyTo(buffer.Slice(1, 5));
        buffer.Slice(5, 1).CopyFrom([9]);
        Assert.Equal([0, 0, 1, 2, 3, 9], buffer.ToArray());
    }

    [Fact]
    public void CopiesBetweenDevices()
    {
        int[] values = Count(5_000_000);
        using GpuBuffer<int> first = Gpu.Cpu.Upload(values), second = FirstGpu.Allocate<int>(values.Length);
        first.CopyTo(second);
        Assert.True(values.AsSpan().SequenceEqual(second.ToArray()));
    }

    [Theory, OnDevices(Combined = true)]
    public void RefusesMisuse(string name)
    {
        GpuDevice device = Named(name);
        GpuBuffer<int> buffer = device.Allocate<int>(4), slice = buffer.Slice(1, 2), closed = buffer.Slice(0, 1);
        closed.Dispose();
        Assert.Throws<ObjectDisposedException>(closed.ToArray);
        Assert.Throws<ArgumentOutOfRangeException>(() => slice.Slice(2, 1));
        Assert.Throws<ArgumentException>(() => buffer.CopyTo(slice));
        Assert.Throws<ArgumentException>(() => slice.CopyFrom([1, 2, 3]));
        Assert.Throws<ArgumentOutOfRangeException>(() => device.Raise(-1, buffer));
        Assert.Throws<ArgumentOutOfRangeException>(() => device.Allocate<int>(-1));
        Assert.Throws<GpuException>(() => device.Allocate<long>(long.MaxValue));
        Assert.Equal([0, 0], slice.ToArray());

        buffer.Dispose();
        Assert.Throws<ObjectDisposedException>(() => device.Raise(2, slice));
        Assert.Throws<ObjectDisposedException>(() => device.For(0, 2, i => slice[i] = i));
    }

    [Fact]
    public void RefusesABufferOfAnotherDevice()
    {
        using GpuBuffer<int> onCpu = Gpu.Cpu.Allocate<int>(1), onGpu = FirstGpu.Allocate<int>(1);
        Assert.Throws<ArgumentException>(() => FirstGpu.Raise(1, onCpu));
        Assert.Throws<ArgumentException>(() => Gpu.Cpu.Raise(1, onGpu));
        Assert.Throws<ArgumentException>(() => Gpu.Cpu.For(0, 1, i => onGpu[i] = 1));
        Assert.Throws<InvalidOperationException>(() => onGpu[0]);
    }

    [Theory, OnDevices]
    public void TheHostAddressesASharedBuffer(string name)
    {
        GpuDevice device = Named(name);
        using GpuBuffer<int> shared = device.AllocateShared<int>(3);
        shared[1] = 40;
        device.Raise(3, shared, 2);
        Assert.Equal([2, 42, 2], shared.AsSpan().ToArray());
    }

    [Fact]
    public void ReclaimsBuffersThatNobodyDisposed()
    {
        GpuDevice device = PrivateGpu(memoryLimit: 256 << 20);
        using GpuBuffer<int> kept = device.Upload([7]);
        for (int round = 0; round < 20; round++)
        {
            Abandon(device);
        }

        Assert.Equal([7], kept.ToArray());

        [MethodImpl(MethodImplOptions.NoInlining)]
        static void Abandon(GpuDevice device) => device.Allocate<byte>(48 << 20);
    }

    [Fact]
    public void ALaunchReclaimsBuffersThatAreInItsWay()
    {
        GpuDevice device = PrivateGpu(memoryLimit: 64 << 20);
        int[] table = Count(8 << 20), found = new int[8];
        Abandon(device);
        device.For(0, 8, i => found[i] = table[table[i]]);
        Assert.Equal(Count(8), found);

        [MethodImpl(MethodImplOptions.NoInlining)]
        static void Abandon(GpuDevice device) => device.Allocate<byte>(48 << 20);
    }

    [Fact]
    public void ASpanOfSharedMemoryOutlivesItsBuffer()
    {
        GpuDevice device = PrivateGpu();
        Span<int> orphan = Take(device);
        orphan.Fill(7);
        GC.Collect();
        GC.WaitForPendingFinalizers();
        device.Synchronize();
        using GpuBuffer<int> next = device.AllocateShared<int>(orphan.Length);
        Assert.False(orphan.ContainsAnyExcept(7));

        [MethodImpl(MethodImplOptions.NoInlining)]
        static Span<int> Take(GpuDevice device) => device.AllocateShared<int>(1000).AsSpan();
    }

    [Fact]
    public void ASpanOfAHugeBufferOfTheCpuOutlivesIt()
    {
        // No array is this long. Only one of its pages is ever touched.
        Span<byte> orphan = Take();
        orphan.Fill(7);
        GC.Collect();
        GC.WaitForPendingFinalizers();
        Assert.False(orphan.ContainsAnyExcept((byte)7));

        [MethodImpl(MethodImplOptions.NoInlining)]
        static Span<byte> Take() => Gpu.Cpu.AllocateShared<byte>(Array.MaxLength + 1L).Slice(0, 100).AsSpan();
    }

    [Fact]
    public unsafe void OpensAgainAfterALoss()
    {
        VulkanDevice device = PrivateGpu();
        using GpuBuffer<int> old = device.Upload([1]);
        Assert.Throws<GpuException>(() =>
        {
            NativeError error = default;
            device.Session.Check(Status.DeviceLost, &error);
        });

        Assert.Contains("lost", Assert.Throws<GpuException>(old.ToArray).Message);
        Assert.Throws<GpuException>(() => device.Raise(1, old));
        using GpuBuffer<int> fresh = device.Upload([1]);
        device.Raise(1, fresh);
        Assert.Equal([2], fresh.ToArray());
    }
}
