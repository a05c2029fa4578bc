using System.Numerics;

namespace Cil2Spv.Algorithms;

/// <summary>
/// Sorts primitive keys a byte at a time, from the lowest. For each byte it counts the digits of every tile, scans the
/// counts and moves the tiles' keys to their places, so no group waits for another.
/// </summary>
internal static class RadixSort
{
    // Up to here, each group adds up the counts itself.
    private const int FewTiles = 64;

    public static void Sort(GpuBuffer<byte> keys, int width, PrimitiveKind kind, SortItems items)
    {
        bool isSigned = kind == PrimitiveKind.Signed, isFloat = kind == PrimitiveKind.Float;
        switch (width)
        {
            case 1: Sort(keys, items, new IntegerOrder<byte>(isSigned), 8); break;
            case 2: Sort(keys.As<ushort>(), items, new IntegerOrder<ushort>(isSigned), 16); break;
            case 4 when isFloat: Sort(keys.As<uint>(), items, default(FloatOrder<uint>), 32); break;
            case 4: Sort(keys.As<uint>(), items, new IntegerOrder<uint>(isSigned), 32); break;
            case 8 when isFloat: Sort(keys.As<ulong>(), items, default(FloatOrder<ulong>), 64); break;
            default: Sort(keys.As<ulong>(), items, new IntegerOrder<ulong>(isSigned), 64); break;
        }
    }

    /// <summary>Sorts keys that are all below 2 to the power of <paramref name="bits"/>, in fewer passes.</summary>
    public static void SortLowBits(GpuBuffer<uint> keys, GpuBuffer<uint> items, int bits)
    {
        if (keys.Length > 1 && bits > 0)
        {
            var moved = new SortItems(items.Slice(0, keys.Count).As<byte>(), sizeof(uint));
            Sort(keys, moved, new IntegerOrder<uint>(isSigned: false), bits);
        }
    }

    private static void Sort<TBits, TOrder>(GpuBuffer<TBits> keys, SortItems items, TOrder order, int bits)
        where TBits : unmanaged, IBinaryInteger<TBits>
        where TOrder : unmanaged, IRadixOrder<TBits>
    {
        GpuDevice device = keys.Device;
        if (keys.Count <= MergeSort.FewKeys || !RadixPass.RunsOn(device))
        {
            MergeSort.Sort(keys, items, order);
            return;
        }

        int tiles = (int)Buffers.CountParts(keys.Count, RadixPass.TileSize<TBits>());
        using var passes = new SortPasses<TBits>(keys, items);
        GpuBuffer<uint> counts = passes.Borrow<uint>((long)RadixPass.Digits * tiles);
        for (int shift = 0; shift < bits; shift += RadixPass.DigitBits)
        {
            SortPass<TBits> pass = passes.Next();
            var digits = new DigitReader<TBits, TOrder>(order, shift);
            device.CountDigits(tiles * RadixPass.Threads, pass.Keys, digits, counts, tiles);
            if (tiles > FewTiles)
            {
                TiledScan.Run(counts, inclusive: false);
            }

            device.Distribute(tiles * RadixPass.Threads, pass, digits, counts, tiles, scanned: tiles > FewTiles);
        }

        passes.Finish();
    }
}
