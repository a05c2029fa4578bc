using System.Numerics;
using System.Runtime.CompilerServices;

namespace Cil2Spv.Algorithms;

/// <summary>
/// Prefix sums. One launch adds up each tile, and a second scans each tile from the sum of those before it. So no group
/// waits for another, and the additions have a fixed order.
/// </summary>
internal static class Scan
{
    private const int Threads = 128, MostItems = 15;

    // Up to here, each group adds up the sums of the earlier tiles itself.
    private const int FewTiles = 2048;

    public static void Run<T>(GpuBuffer<T> values, bool inclusive)
        where T : unmanaged, IAdditionOperators<T, T, T>, IAdditiveIdentity<T, T>
    {
        if (!values.Device.IsVulkan)
        {
            RunOnHost(values, inclusive);
        }
        else if (Primitive<T>.Kind == PrimitiveKind.None)
        {
            RunOnStructs(values, inclusive);
        }
        else
        {
            RunOnPrimitives(values.As<byte>(), Unsafe.SizeOf<T>(), Primitive<T>.Kind, inclusive);
        }
    }

    [GpuKernel(GroupSize = [Threads], Unchecked = true)]
    internal static void SumTiles<T>(long index, GpuBuffer<T> values, GpuBuffer<T> sums)
        where T : unmanaged, IAdditionOperators<T, T, T>, IAdditiveIdentity<T, T>
    {
        var group = new GroupSums<T>();

        // The last tiles go first, so that the scan starts with those that are still in the cache.
        long number = sums.LongLength - 1 - Workgroup.Index;
        var tile = new Tile<T>(values, number, Threads * Items<T>());
        T sum = T.AdditiveIdentity;
        for (int item = 0; item < Items<T>(); item++)
        {
            sum += tile.ReadOr(item * Threads + Workgroup.LocalIndex, T.AdditiveIdentity);
        }

        group.Before(sum, out T total);
        if (Workgroup.LocalIndex == 0)
        {
            sums[number] = total;
        }
    }

    [GpuKernel(GroupSize = [Threads], Unchecked = true)]
    internal static void ScanTiles<T>(long index, GpuBuffer<T> values, GpuBuffer<T> sums, bool scanned, bool inclusive)
        where T : unmanaged, IAdditionOperators<T, T, T>, IAdditiveIdentity<T, T>
    {
        var group = new GroupSums<T>();
        Span<T> staged = Workgroup.SharedUninitialized<T>(Threads * Items<T>());
        var tile = new Tile<T>(values, Workgroup.Index, staged.Length);
        int local = Workgroup.LocalIndex;
        for (int item = 0; item < Items<T>(); item++)
        {
            staged[item * Threads + local] = tile.ReadOr(item * Threads + local, T.AdditiveIdentity);
        }

        T running = scanned ? sums[Workgroup.Index] : SumEarlierTiles(group, sums);
        Workgroup.Barrier();

        Span<T> own = staged.Slice(local * Items<T>(), Items<T>());
        T sum = T.AdditiveIdentity;
        for (int item = 0; item < own.Length; item++)
        {
            sum += own[item];
        }

        running += group.Before(sum, out _);
        for (int item = 0; item < own.Length; item++)
        {
            Advance(ref running, ref own[item], inclusive);
        }

        Workgroup.Barrier();
        for (int item = 0; item < Items<T>(); item++)
        {
            tile.WriteIfInside(item * Threads + local, staged[item * Threads + local]);
        }
    }

    // A struct's own addition keeps its checks.
    [GpuKernel(GroupSize = [Threads])]
    internal static void SumStructs<T>(long index, GpuBuffer<T> values, GpuBuffer<T> sums)
        where T : unmanaged, IAdditionOperators<T, T, T>, IAdditiveIdentity<T, T> => SumTiles(index, values, sums);

    [GpuKernel(GroupSize = [Threads])]
    internal static void ScanStructs<T>(long index, GpuBuffer<T> values, GpuBuffer<T> sums, bool scanned, bool inclusive)
        where T : unmanaged, IAdditionOperators<T, T, T>, IAdditiveIdentity<T, T> =>
        ScanTiles(index, values, sums, scanned, inclusive);

    // Odd, so that the work items' runs start in different banks of shared memory.
    private static int Items<T>() => Math.Clamp(MostItems * sizeof(int) / Unsafe.SizeOf<T>() - 1, 0, MostItems) | 1;

    private static void Advance<T>(ref T running, ref T element, bool inclusive)
        where T : IAdditionOperators<T, T, T>
    {
        T next = running + element;
        element = inclusive ? next : running;
        running = next;
    }

    private static T SumEarlierTiles<T>(GroupSums<T> group, GpuBuffer<T> sums)
        where T : unmanaged, IAdditionOperators<T, T, T>, IAdditiveIdentity<T, T>
    {
        T sum = T.AdditiveIdentity;
        for (int tile = Workgroup.LocalIndex; tile < Workgroup.Index; tile += Threads)
        {
            sum += sums[tile];
        }

        group.Before(sum, out T total);
        return total;
    }

    private static void RunOnHost<T>(GpuBuffer<T> values, bool inclusive)
        where T : unmanaged, IAdditionOperators<T, T, T>, IAdditiveIdentity<T, T>
    {
        T running = T.AdditiveIdentity;
        for (long index = 0; index < values.Count; index++)
        {
            Advance(ref running, ref values[index], inclusive);
        }
    }

    [StructsOnly]
    private static void RunOnStructs<T>(GpuBuffer<T> values, bool inclusive)
        where T : unmanaged, IAdditionOperators<T, T, T>, IAdditiveIdentity<T, T> =>
        Launch(
            values,
            inclusive,
            static (items, values, sums) => values.Device.SumStructs(items, values, sums),
            static (items, values, sums, scanned, inclusive) =>
                values.Device.ScanStructs(items, values, sums, scanned, inclusive));

    private static void RunOnPrimitives(GpuBuffer<byte> bytes, int width, PrimitiveKind kind, bool inclusive)
    {
        switch (width)
        {
            case 1: Launch(bytes, inclusive); break;
            case 2: Launch(bytes.As<ushort>(), inclusive); break;
            case 4 when kind == PrimitiveKind.Float: Launch(bytes.As<float>(), inclusive); break;
            case 4: Launch(bytes.As<uint>(), inclusive); break;
            case 8 when kind == PrimitiveKind.Float: Launch(bytes.As<double>(), inclusive); break;
            default: Launch(bytes.As<ulong>(), inclusive); break;
        }
    }

    private static void Launch<T>(GpuBuffer<T> values, bool inclusive)
        where T : unmanaged, IAdditionOperators<T, T, T>, IAdditiveIdentity<T, T> =>
        Launch(
            values,
            inclusive,
            static (items, values, sums) => values.Device.SumTiles(items, values, sums),
            static (items, values, sums, scanned, inclusive) =>
                values.Device.ScanTiles(items, values, sums, scanned, inclusive));

    private static void Launch<T>(
        GpuBuffer<T> values,
        bool inclusive,
        Action<long, GpuBuffer<T>, GpuBuffer<T>> sumTiles,
        Action<long, GpuBuffer<T>, GpuBuffer<T>, bool, bool> scanTiles)
        where T : unmanaged
    {
        long tiles = Buffers.CountParts(values.Count, Threads * Items<T>());
        if (tiles <= 1)
        {
            scanTiles(tiles * Threads, values, values, false, inclusive);
            return;
        }

        using GpuBuffer<T> sums = values.Device.AllocateUninitialized<T>(tiles);
        sumTiles(tiles * Threads, values, sums);
        bool scansSums = tiles > FewTiles;
        if (scansSums)
        {
            Launch(sums, inclusive: false, sumTiles, scanTiles);
        }

        scanTiles(tiles * Threads, values, sums, scansSums, inclusive);
    }
}
