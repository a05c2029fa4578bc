using System.Runtime.CompilerServices;
using Cil2Spv.Queries;

namespace Cil2Spv;

/// <summary>Starts queries, and ends those whose elements must be of certain types.</summary>
public static partial class GpuQuery
{
    /// <summary>A query over the elements of an array, on <paramref name="device"/> or else the default one.</summary>
    public static GpuQuery<T> AsGpu<T>(this T[] source, GpuDevice? device = null) => OverArray<T>(source, device);

    /// <summary>A query over the elements of an array, with the last index varying fastest.</summary>
    public static GpuQuery<T> AsGpu<T>(this T[,] source, GpuDevice? device = null) => OverArray<T>(source, device);

    /// <inheritdoc cref="AsGpu{T}(T[,], GpuDevice)"/>
    public static GpuQuery<T> AsGpu<T>(this T[,,] source, GpuDevice? device = null) => OverArray<T>(source, device);

    /// <inheritdoc cref="AsGpu{T}(T[,], GpuDevice)"/>
    public static GpuQuery<T> AsGpu<T>(this T[,,,] source, GpuDevice? device = null) => OverArray<T>(source, device);

    /// <inheritdoc cref="AsGpu{T}(T[,], GpuDevice)"/>
    public static GpuQuery<T> AsGpu<T>(this T[,,,,] source, GpuDevice? device = null) => OverArray<T>(source, device);

    /// <inheritdoc cref="AsGpu{T}(T[,], GpuDevice)"/>
    public static GpuQuery<T> AsGpu<T>(this T[,,,,,] source, GpuDevice? device = null) => OverArray<T>(source, device);

    /// <summary>A query over the elements that a list has when the query runs.</summary>
    public static GpuQuery<T> AsGpu<T>(this List<T> source, GpuDevice? device = null)
    {
        ArgumentNullException.ThrowIfNull(source);
        return GpuQuery<T>.Over(device ?? Gpu.Default, () =>
        {
            T[] items = Lists<T>.ItemsOf(source);
            return new Sequence(items, Math.Min(source.Count, items.Length));
        });
    }

    /// <summary>A query over the elements of a buffer, on <paramref name="device"/> or else the buffer's own.</summary>
    public static GpuQuery<T> AsGpu<T>(this GpuBuffer<T> source, GpuDevice? device = null)
        where T : unmanaged
    {
        ArgumentNullException.ThrowIfNull(source);
        return GpuQuery<T>.Over(device ?? source.Device, source);
    }

    /// <summary>
    /// A query over <paramref name="count"/> integers from <paramref name="start"/> on, which take no memory.
    /// </summary>
    /// <exception cref="ArgumentOutOfRangeException">
    /// The count is negative, or the last integer does not fit.
    /// </exception>
    [Fusion]
    public static GpuQuery<int> Range(this GpuDevice device, int start, int count)
    {
        CheckRange(start, count, int.MaxValue);
        return Positions(device, count).Map<int>(_ => (long position, out int element) =>
        {
            element = start + (int)position;
            return true;
        });
    }

    /// <inheritdoc cref="Range(GpuDevice, int, int)"/>
    [Fusion]
    public static GpuQuery<long> Range(this GpuDevice device, long start, long count)
    {
        CheckRange(start, count, long.MaxValue);
        return Positions(device, count).Map<long>(_ => (long position, out long element) =>
        {
            element = start + position;
            return true;
        });
    }

    /// <summary>Runs the query, and returns its elements in a new buffer of its device.</summary>
    public static GpuBuffer<T> ToBuffer<T>(this GpuQuery<T> source)
        where T : unmanaged
    {
        ArgumentNullException.ThrowIfNull(source);
        using Storing<T> storing = source.Store();
        Sequence elements = storing.Run(toHost: false);
        return elements.Items is Scratch<T> stored
            ? new GpuBuffer<T>(storing.Pass.Device, stored.Storage, 0, stored.Count, ownsStorage: true)
            : storing.Pass.Device.Upload((T[])elements.Items);
    }

    internal static InvalidOperationException NoElements() => new("Sequence contains no elements");

    private static GpuQuery<T> OverArray<T>(Array source, GpuDevice? device)
    {
        ArgumentNullException.ThrowIfNull(source);
        return GpuQuery<T>.Over(device ?? Gpu.Default, () => new Sequence(source, source.LongLength));
    }

    // A source that the step after it never reads.
    private static GpuQuery<byte> Positions(GpuDevice device, long count) =>
        GpuQuery<byte>.Over(device, () => new Sequence(Array.Empty<byte>(), count));

    private static void CheckRange(long start, long count, long greatest)
    {
        ArgumentOutOfRangeException.ThrowIfNegative(count);
        ArgumentOutOfRangeException.ThrowIfGreaterThan((Int128)count, (Int128)greatest - start + 1, nameof(count));
    }

    private static class Lists<T>
    {
        [UnsafeAccessor(UnsafeAccessorKind.Field, Name = "_items")]
        public static extern ref T[] ItemsOf(List<T> list);
    }
}
