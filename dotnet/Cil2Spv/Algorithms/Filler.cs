using System.Runtime.CompilerServices;

namespace Cil2Spv.Algorithms;

/// <summary>
/// Fills buffers. A device's own command repeats a single word, so kernels take over for longer values.
/// </summary>
internal static class Filler
{
    public static unsafe void Fill<T>(GpuBuffer<T> buffer, T value)
        where T : unmanaged
    {
        if (!buffer.Device.IsVulkan || buffer.Count <= 1 || sizeof(T) == sizeof(uint) || sizeof(T) % sizeof(uint) != 0)
        {
            buffer.Storage.Fill(buffer.ByteOffset, buffer.Count, value);
        }
        else if (sizeof(T) == sizeof(ulong))
        {
            buffer.Device.FillLongs(buffer.Count, buffer.As<ulong>(), Unsafe.BitCast<T, ulong>(value));
        }
        else
        {
            buffer.CopyFrom([value]);
            GpuBuffer<uint> rest = buffer.Slice(1, buffer.Count - 1).As<uint>();
            buffer.Device.Repeat(rest.Count, buffer.Slice(0, 1).As<uint>(), rest);
        }
    }

    [GpuKernel]
    internal static void FillLongs(long index, GpuBuffer<ulong> buffer, ulong value) => buffer[index] = value;

    [GpuKernel]
    internal static void Repeat(long index, ReadOnlySpan<uint> pattern, GpuBuffer<uint> buffer) =>
        buffer[index] = pattern[(int)Buffers.DivRem(index, pattern.Length).Remainder];
}
