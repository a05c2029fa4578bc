using System.Runtime.CompilerServices;

namespace Cil2Spv.Algorithms;

/// <summary>Checks the buffers that an algorithm is given, and views them as other types.</summary>
internal static class Buffers
{
    public static void CheckUsable<T>(GpuBuffer<T> buffer, [CallerArgumentExpression(nameof(buffer))] string name = "")
        where T : unmanaged
    {
        ArgumentNullException.ThrowIfNull(buffer, name);
        buffer.ThrowIfDisposed();
    }

    /// <summary>The first elements of a buffer that must have them, and be usable on the device.</summary>
    public static GpuBuffer<T> TakeFirst<T>(
        GpuBuffer<T> buffer,
        long count,
        GpuDevice device,
        [CallerArgumentExpression(nameof(buffer))] string name = "")
        where T : unmanaged
    {
        ArgumentNullException.ThrowIfNull(buffer, name);
        buffer.CheckUsableOn(device);
        return buffer.Count >= count
            ? buffer.Slice(0, count)
            : throw new ArgumentException($"The buffer has {buffer.Count} elements, but needs {count}.", name);
    }

    public static bool Overlap<TFirst, TSecond>(GpuBuffer<TFirst> first, GpuBuffer<TSecond> second)
        where TFirst : unmanaged
        where TSecond : unmanaged =>
        first.Storage == second.Storage
        && Math.Max(first.ByteOffset, second.ByteOffset)
            < Math.Min(first.ByteOffset + first.ByteCount, second.ByteOffset + second.ByteCount);

    /// <summary>How many parts of this size it takes to hold the count.</summary>
    public static long CountParts(long count, long partSize) => (count + partSize - 1) / partSize;

    /// <summary>Divides numbers that are not negative. A GPU is much faster at it in 32 bits.</summary>
    public static (long Quotient, long Remainder) DivRem(long index, long size) =>
        (index | size) <= uint.MaxValue ? Math.DivRem((uint)index, (uint)size) : Math.DivRem(index, size);
}
