namespace Cil2Spv.Algorithms;

/// <summary>The items that move with the keys, as bytes. The default value stands for none.</summary>
internal readonly record struct SortItems(GpuBuffer<byte>? Bytes, int Size);

/// <summary>Where a pass finds the word that it moves with each key.</summary>
internal enum Tagging
{
    None,
    Positions,
    Stored,
}

/// <summary>What one pass of a sort reads and writes.</summary>
internal readonly record struct SortPass<T>(
    GpuBuffer<T> Keys,
    GpuBuffer<T> SortedKeys,
    GpuBuffer<uint> Tags,
    GpuBuffer<uint> SortedTags,
    Tagging Tagging)
    where T : unmanaged
{
    public void Move(T key, long from, long to)
    {
        SortedKeys[to] = key;
        if (Tagging != Tagging.None)
        {
            SortedTags[to] = Tagging == Tagging.Stored ? Tags[from] : (uint)from;
        }
    }
}

/// <summary>
/// The buffers between which a sort's passes alternate. Items of one word travel with their keys. For others, the keys'
/// positions do, and the items are moved once at the end.
/// </summary>
internal sealed class SortPasses<T>(GpuBuffer<T> keys, SortItems items) : IDisposable
    where T : unmanaged
{
    private readonly List<IDisposable> temporaries = [];
    private SortPass<T>? last;
    private GpuBuffer<byte>? spareItems;

    private bool CarriesItems => items.Size == sizeof(uint);

    public SortPass<T> Next()
    {
        last = last is not { } pass
            ? Start()
            : new(pass.SortedKeys, pass.Keys, pass.SortedTags, pass.Tags, items.Size == 0 ? Tagging.None : Tagging.Stored);
        return last.Value;
    }

    /// <summary>Leaves the last pass's results in the caller's buffers.</summary>
    public void Finish()
    {
        SortPass<T> pass = last!.Value;
        if (pass.SortedKeys != keys)
        {
            pass.SortedKeys.CopyTo(keys);
            if (CarriesItems)
            {
                pass.SortedTags.CopyTo(pass.Tags);
            }
        }

        if (spareItems is not null)
        {
            ItemMover.Arrange(items.Bytes!, spareItems, items.Size, pass.SortedTags);
        }
    }

    public GpuBuffer<TElement> Borrow<TElement>(long length)
        where TElement : unmanaged
    {
        GpuBuffer<TElement> buffer = keys.Device.AllocateUninitialized<TElement>(length);
        temporaries.Add(buffer);
        return buffer;
    }

    public void Dispose() => temporaries.ForEach(buffer => buffer.Dispose());

    // All memory is taken before a key moves, so that running out of it leaves keys and items together.
    private SortPass<T> Start()
    {
        long tagCount = items.Size == 0 ? 0 : keys.Count;
        GpuBuffer<uint> tags = CarriesItems ? items.Bytes!.As<uint>() : Borrow<uint>(tagCount);
        Tagging tagging = CarriesItems ? Tagging.Stored : items.Size == 0 ? Tagging.None : Tagging.Positions;
        spareItems = tagging == Tagging.Positions ? Borrow<byte>(items.Bytes!.Count) : null;
        return new(keys, Borrow<T>(keys.Count), tags, Borrow<uint>(tagCount), tagging);
    }
}

/// <summary>Puts items of any size into a given order, by the widest unit that divides that size.</summary>
internal static class ItemMover
{
    public static void Arrange(GpuBuffer<byte> items, GpuBuffer<byte> spare, int size, GpuBuffer<uint> order)
    {
        items.CopyTo(spare);
        if (size % sizeof(uint) == 0)
        {
            items.Device.Gather(items.Count / sizeof(uint), spare.As<uint>(), items.As<uint>(), size / sizeof(uint), order);
        }
        else
        {
            items.Device.Gather(items.Count, spare, items, size, order);
        }
    }

    [GpuKernel]
    internal static void Gather<T>(long unit, GpuBuffer<T> from, GpuBuffer<T> to, int units, GpuBuffer<uint> order)
        where T : unmanaged
    {
        long item = unit <= uint.MaxValue ? (uint)unit / (uint)units : unit / units;
        to[unit] = from[unit + (order[item] - item) * units];
    }
}
