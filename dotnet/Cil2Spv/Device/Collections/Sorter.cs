using System.Numerics;
using System.Runtime.CompilerServices;

namespace Cil2Spv.Device;

/// <summary>
/// Introsort without recursion. The sort is not stable, so to leave equal keys in the CLR's order it makes the CLR's
/// choices: the median of three as pivot, insertion up to 16 keys, and a heap after 2 (log2(n) + 1) levels.
/// </summary>
/// <remarks>The items move with their keys, unless <c>TItem</c> is <see cref="NoItem"/>.</remarks>
internal readonly ref struct Sorter<TKey, TItem, TComparer>(Span<TKey> keys, Span<TItem> items, TComparer comparer)
    where TComparer : IComparer<TKey>?
{
    private const int InsertionLimit = 16;
    private const int MaxLevels = 62;

    private readonly Span<TKey> keys = keys;
    private readonly Span<TItem> items = items;

    private static bool HasItems => typeof(TItem) != typeof(NoItem);

    public void Sort()
    {
        if (keys.Length <= InsertionLimit)
        {
            SortFew();
            return;
        }
        // Left parts are sorted first. For each count of levels left, where a waiting right part ends, or 0.
        Span<int> waiting = stackalloc int[MaxLevels];
        int start = 0, end = keys.Length, levels = 2 * (BitOperations.Log2((uint)end) + 1);
        while (true)
        {
            Sorter<TKey, TItem, TComparer> part = Slice(start, end);
            if (end - start <= InsertionLimit)
            {
                part.SortFew();
            }
            else if (levels == 0)
            {
                part.SortByHeap();
            }
            else
            {
                waiting[--levels] = end;
                end = start + part.Partition();
                continue;
            }
            if (end == keys.Length)
            {
                return;
            }
            while (waiting[levels] == 0)
            {
                levels++;
            }
            (start, end, waiting[levels]) = (end + 1, waiting[levels], 0);
        }
    }

    /// <summary>
    /// Moves the NaNs to the front, as the CLR does before a sort in the default order, and gives the rest.
    /// </summary>
    public Sorter<TKey, TItem, TComparer> WithoutNaNs()
    {
        int count = 0;
        if (typeof(TKey) == typeof(float) || typeof(TKey) == typeof(double) || typeof(TKey) == typeof(Half))
        {
            for (int i = 0; i < keys.Length; i++)
            {
                if (IsNaN(keys[i]))
                {
                    Swap(count++, i);
                }
            }
        }
        return Slice(count, keys.Length);
    }

    private static bool IsNaN(TKey key) => typeof(TKey) == typeof(float) ? float.IsNaN(Unsafe.As<TKey, float>(ref key))
        : typeof(TKey) == typeof(double) ? double.IsNaN(Unsafe.As<TKey, double>(ref key))
        : Half.IsNaN(Unsafe.As<TKey, Half>(ref key));

    private Sorter<TKey, TItem, TComparer> Slice(int start, int end) =>
        new(keys[start..end], HasItems ? items[start..end] : default, comparer);

    private bool IsLess(TKey a, TKey b) => comparer!.Compare(a, b) < 0;

    private void SortFew()
    {
        if (keys.Length is 2 or 3)
        {
            OrderEndsAndMiddle(1);
            return;
        }
        for (int next = 1; next < keys.Length; next++)
        {
            for (int i = next; i > 0 && IsLess(keys[i], keys[i - 1]); i--)
            {
                Swap(i, i - 1);
            }
        }
    }

    // A loop, so that the comparer is inlined once.
    private void OrderEndsAndMiddle(int middle)
    {
        int last = keys.Length - 1;
        for (int step = 0; step < (middle == last ? 1 : 3); step++)
        {
            int left = step == 2 ? middle : 0, right = step == 0 ? middle : last;
            if (comparer!.Compare(keys[left], keys[right]) > 0)
            {
                Swap(left, right);
            }
        }
    }

    // Gives the pivot's place.
    private int Partition()
    {
        int parked = keys.Length - 2, middle = (keys.Length - 1) / 2;
        OrderEndsAndMiddle(middle);
        Swap(middle, parked);
        TKey pivot = keys[parked];
        for (int low = 1, high = parked - 1; ; low++, high--)
        {
            while (IsLess(keys[low], pivot))
            {
                low++;
            }
            while (IsLess(pivot, keys[high]))
            {
                high--;
            }
            Swap(low, low < high ? high : parked);
            if (low >= high)
            {
                return low;
            }
        }
    }

    // The first steps build the heap, and each later one moves its top behind it.
    private void SortByHeap()
    {
        for (int top = keys.Length / 2, size = keys.Length; size > 1;)
        {
            if (top > 0)
            {
                top--;
            }
            else
            {
                Swap(0, --size);
            }
            SiftDown(top, size);
        }
    }

    private void SiftDown(int parent, int size)
    {
        while (parent < size / 2)
        {
            int child = (2 * parent) + 1;
            child += child + 1 < size && IsLess(keys[child], keys[child + 1]) ? 1 : 0;
            if (!IsLess(keys[parent], keys[child]))
            {
                return;
            }
            Swap(parent, child);
            parent = child;
        }
    }

    private void Swap(int a, int b)
    {
        (keys[a], keys[b]) = (keys[b], keys[a]);
        if (HasItems)
        {
            (items[a], items[b]) = (items[b], items[a]);
        }
    }
}

/// <summary>The item type of a sort that has only keys.</summary>
internal readonly struct NoItem;
