using System.Numerics;
using System.Runtime.CompilerServices;
using Cil2Spv.Algorithms;

namespace Cil2Spv;

/// <summary>
/// Algorithms that change a buffer, or a slice, in place. They run on the buffer's device and take their place in its
/// queue.
/// </summary>
public static class GpuBufferExtensions
{
    /// <summary>Sets every element to <paramref name="value"/>.</summary>
    public static void Fill<T>(this GpuBuffer<T> buffer, T value)
        where T : unmanaged
    {
        Buffers.CheckUsable(buffer);
        Filler.Fill(buffer, value);
    }

    /// <summary>
    /// Sorts the elements as <see cref="Comparer{T}.Default"/> orders them. Equal ones keep their order.
    /// </summary>
    /// <exception cref="ArgumentException">There are more than <see cref="int.MaxValue"/> elements.</exception>
    /// <exception cref="GpuException">The device has no room for a second copy of them.</exception>
    public static void Sort<T>(this GpuBuffer<T> keys)
        where T : unmanaged
    {
        Buffers.CheckUsable(keys);
        Sort(keys, default(SortItems));
    }

    /// <summary>
    /// Sorts the keys as <see cref="Sort{T}(GpuBuffer{T})"/> does, and moves each item with its key. Items beyond the
    /// last key stay where they are.
    /// </summary>
    /// <exception cref="ArgumentException">
    /// There are fewer items than keys, they overlap the keys, or they are on another device.
    /// </exception>
    /// <exception cref="GpuException">The device has no room for a second copy of both.</exception>
    public static void Sort<TKey, TValue>(this GpuBuffer<TKey> keys, GpuBuffer<TValue> items)
        where TKey : unmanaged
        where TValue : unmanaged
    {
        Buffers.CheckUsable(keys);
        GpuBuffer<TValue> moved = Buffers.TakeFirst(items, keys.Count, keys.Device);
        if (Buffers.Overlap(keys, moved))
        {
            throw new ArgumentException("The items overlap the keys.", nameof(items));
        }

        Sort(keys, new SortItems(moved.As<byte>(), Unsafe.SizeOf<TValue>()));
    }

    /// <summary>
    /// Replaces each element by the sum of those up to and including it. Integers wrap around. Floating-point sums may
    /// round differently from a loop's, but the same way on each run.
    /// </summary>
    public static void InclusiveScan<T>(this GpuBuffer<T> values)
        where T : unmanaged, IAdditionOperators<T, T, T>, IAdditiveIdentity<T, T>
    {
        Buffers.CheckUsable(values);
        Scan.Run(values, inclusive: true);
    }

    /// <summary>Replaces each element by the sum of those before it, and so the first by zero.</summary>
    /// <remarks>The sums are made as by <see cref="InclusiveScan"/>.</remarks>
    public static void ExclusiveScan<T>(this GpuBuffer<T> values)
        where T : unmanaged, IAdditionOperators<T, T, T>, IAdditiveIdentity<T, T>
    {
        Buffers.CheckUsable(values);
        Scan.Run(values, inclusive: false);
    }

    private static void Sort<T>(GpuBuffer<T> keys, SortItems items)
        where T : unmanaged
    {
        if (keys.Count > int.MaxValue)
        {
            throw new ArgumentException($"Sort takes at most {int.MaxValue} keys, not {keys.Count}.", nameof(keys));
        }

        if (keys.Count < 2)
        {
            return;
        }

        if (Primitive<T>.Kind == PrimitiveKind.None)
        {
            MergeSort.SortStructs(keys, items);
        }
        else
        {
            RadixSort.Sort(keys.As<byte>(), Unsafe.SizeOf<T>(), Primitive<T>.Kind, items);
        }
    }
}
