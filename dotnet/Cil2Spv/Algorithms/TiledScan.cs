using System.Numerics;
using System.Runtime.CompilerServices;

namespace Cil2Spv.Algorithms;

/// <summary>
/// Prefix sums of primitive numbers. One launch adds up each tile, and a second scans each tile from the sum of
/// those before it. So no group waits for another, and the additions have a fixed order.
/// </summary>
internal static class TiledScan
{
    private const int Threads = 128;

    // Up to here, each group adds up the sums of the earlier tiles itself.
    private const int FewTiles = 2048;

    public static void Run<T>(GpuBuffer<T> values, bool inclusive)
        where T : unmanaged, IAdditionOperators<T, T, T>, IAdditiveIdentity<T, T>
    {
        GpuDevice device = values.Device;
        long tiles = Buffers.CountParts(values.Count, Threads * Items<T>());
        if (tiles <= 1)
        {
            device.ScanTiles(tiles * Threads, values, values, scanned: false, inclusive);
            return;
        }

        using GpuBuffer<T> sums = device.AllocateUninitialized<T>(tiles);
        device.SumTiles(tiles * Threads, values, sums);
        if (tiles > FewTiles)
        {
            Run(sums, inclusive: false);
        }

        device.ScanTiles(tiles * Threads, values, sums, scanned: tiles > FewTiles, inclusive);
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
            Scan.Advance(ref running, ref own[item], inclusive);
        }

        Workgroup.Barrier();
        for (int item = 0; item < Items<T>(); item++)
        {
            tile.WriteIfInside(item * Threads + local, staged[item * Threads + local]);
        }
    }

    // Odd, so that the work items' runs start in different banks of shared memory.
    private static int Items<T>() => Unsafe.SizeOf<T>() > sizeof(int) ? 11 : 15;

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
}
