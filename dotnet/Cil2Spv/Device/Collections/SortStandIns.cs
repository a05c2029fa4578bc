namespace Cil2Spv.Device;

/// <summary>The sorts of spans. The framework's own find their helper by reflection, and recurse.</summary>
[Replaces("System.MemoryExtensions")]
internal static class SortStandIns
{
    internal const string ComparerFailed = "Failed to compare two elements in the array.";

    public static void Sort<T>(Span<T> span) => Sort(span, default(Span<NoItem>));

    public static void Sort<T>(Span<T> span, Comparison<T> comparison) => Sort(span, default(Span<NoItem>), comparison);

    public static void Sort<T, TComparer>(Span<T> span, TComparer comparer)
        where TComparer : IComparer<T>? => Sort(span, default(Span<NoItem>), comparer);

    public static void Sort<TKey, TItem>(Span<TKey> keys, Span<TItem> items) =>
        SortBy(keys, items, default(DefaultOrder<TKey>));

    public static void Sort<TKey, TItem>(Span<TKey> keys, Span<TItem> items, Comparison<TKey> comparison)
    {
        ArgumentNullException.ThrowIfNull(comparison);
        SortBy(keys, items, new ComparisonOrder<TKey>(comparison));
    }

    public static void Sort<TKey, TItem, TComparer>(Span<TKey> keys, Span<TItem> items, TComparer comparer)
        where TComparer : IComparer<TKey>?
    {
        if (comparer is null or DefaultComparer<TKey>)
        {
            Sort(keys, items);
        }
        else
        {
            SortBy(keys, items, comparer);
        }
    }

    private static void SortBy<TKey, TItem, TComparer>(Span<TKey> keys, Span<TItem> items, TComparer comparer)
        where TComparer : IComparer<TKey>?
    {
        if (typeof(TItem) != typeof(NoItem) && keys.Length != items.Length)
        {
            throw new ArgumentException("Length of items must be same as length of keys.");
        }
        var sorter = new Sorter<TKey, TItem, TComparer>(keys, items, comparer);
        if (typeof(TComparer) == typeof(DefaultOrder<TKey>))
        {
            sorter = sorter.WithoutNaNs();
        }
        try
        {
            sorter.Sort();
        }
        catch (IndexOutOfRangeException)
        {
            throw new ArgumentException("Unable to sort because the comparer returns inconsistent results.");
        }
        catch (Exception)
        {
            throw new InvalidOperationException(ComparerFailed);
        }
    }

    private readonly struct DefaultOrder<T> : IComparer<T>
    {
        public int Compare(T? x, T? y) => DefaultComparer<T>.Order(x, y);
    }

    private readonly struct ComparisonOrder<T>(Comparison<T> comparison) : IComparer<T>
    {
        public int Compare(T? x, T? y) => comparison(x!, y!);
    }
}
