using System.Numerics;
using System.Runtime.CompilerServices;
using Cil2Spv.Algorithms;
using Cil2Spv.Memory;
using Cil2Spv.Vulkan;

namespace Cil2Spv.Queries;

/// <summary>
/// Closes the gaps that a filter has left, in order. The flags of 64 positions become a mask, and a scan of the masks'
/// counts tells where their elements go. Elements move as words or bytes, so these kernels serve every type.
/// </summary>
internal sealed class Compaction : IDisposable
{
    private const int MaskSize = 64;

    private readonly GpuBuffer<byte> flags;
    private readonly GpuBuffer<long> tables;
    private readonly long count, maskCount;

    public Compaction(GpuBuffer<byte> flags, long count)
    {
        this.flags = flags;
        this.count = count;
        maskCount = flags.LongLength / MaskSize;
        tables = flags.Device.AllocateUninitialized<long>(2 * maskCount);
    }

    private GpuBuffer<long> Masks => tables.Slice(0, maskCount);

    private GpuBuffer<long> Starts => tables.Slice(maskCount, maskCount);

    /// <summary>Whether the device has what the scan of the masks needs.</summary>
    public static bool RunsOn(GpuDevice device) => device is VulkanDevice { HasMemoryModel: true };

    /// <summary>Room for a byte at each position. The last mask is empty, so that its start is the total.</summary>
    public static GpuBuffer<byte> AllocateFlags(GpuDevice device, long count) =>
        device.AllocateUninitialized<byte>((Buffers.CountParts(count, MaskSize) + 1) * MaskSize);

    public Scratch<T> Gather<T>(Scratch<T> values)
    {
        var kept = new Scratch<T>(flags.Device, CountKept());
        try
        {
            Move(values, kept, Unsafe.SizeOf<T>());
            return kept;
        }
        catch
        {
            kept.Dispose();
            throw;
        }
    }

    public void Dispose() => tables.Dispose();

    private GpuBuffer<TUnit> View<TUnit>(BufferView buffer)
        where TUnit : unmanaged =>
        new(flags.Device, buffer.Storage, 0, buffer.Storage.Size / Unsafe.SizeOf<TUnit>(), ownsStorage: false);

    private long CountKept()
    {
        GpuBuffer<long> masks = Masks, starts = Starts;
        GpuBuffer<ulong> eights = flags.As<ulong>();
        long positions = count;
        flags.Device.For(0, maskCount, [GpuKernel(Unchecked = true)] (long index) =>
        {
            ulong mask = 0;
            for (int eight = 0; eight < 8; eight++)
            {
                // The product gathers the lowest bit of each byte in the highest byte.
                mask |= (eights[index * 8 + eight] & 0x0101010101010101) * 0x0102040810204080 >> 56 << 8 * eight;
            }

            long valid = positions - index * MaskSize;
            mask &= valid >= MaskSize ? ulong.MaxValue : (1UL << (int)Math.Max(valid, 0)) - 1;
            masks[index] = (long)mask;
            starts[index] = BitOperations.PopCount(mask);
        });
        starts.ExclusiveScan();
        return starts.Slice(maskCount - 1, 1).ToArray()[0];
    }

    private void Move(BufferView values, BufferView kept, int size)
    {
        if (size % sizeof(uint) == 0)
        {
            Move(View<uint>(values), View<uint>(kept), size / sizeof(uint));
        }
        else
        {
            Move(View<byte>(values), View<byte>(kept), size);
        }
    }

    private void Move<TUnit>(GpuBuffer<TUnit> values, GpuBuffer<TUnit> kept, int units)
        where TUnit : unmanaged
    {
        GpuBuffer<long> masks = Masks, starts = Starts;
        flags.Device.For(0, count, [GpuKernel(Unchecked = true)] (long position) =>
        {
            ulong upToHere = (ulong)masks[position >> 6] << ~(int)position;
            long target = starts[position >> 6] + BitOperations.PopCount(upToHere) - 1;
            for (int unit = 0; (long)upToHere < 0 && unit < units; unit++)
            {
                kept[target * units + unit] = values[position * units + unit];
            }
        });
    }
}
