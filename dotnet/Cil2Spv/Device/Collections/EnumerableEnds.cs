namespace Cil2Spv.Device;

/// <summary>
/// The ends of System.Linq that pass over elements, and so run a step's function for only some. The others, such as
/// Sum and First, run as the framework wrote them.
/// </summary>
[Replaces("System.Linq.Enumerable")]
internal static class EnumerableEnds
{
    public static bool Any<T>(IEnumerable<T> source)
    {
        ArgumentNullException.ThrowIfNull(source);
        long count = Shortcuts.CountCheaply(source);
        if (count >= 0)
        {
            return count > 0;
        }

        using IEnumerator<T> items = source.GetEnumerator();
        return items.MoveNext();
    }

    public static bool TryGetNonEnumeratedCount<T>(IEnumerable<T> source, out int count)
    {
        ArgumentNullException.ThrowIfNull(source);
        long known = Shortcuts.CountCheaply(source);
        known = known < 0 && source is System.Collections.ICollection untyped ? untyped.Count : known;
        count = checked((int)Math.Max(known, 0));
        return known >= 0;
    }

    /// <summary>Serves Last and LastOrDefault.</summary>
    public static T? TryGetLastNonIterator<T>(IEnumerable<T> source, out bool found)
    {
        if (source is IList<T> list)
        {
            int count = list.Count;
            found = count > 0;
            return found ? list[count - 1] : default;
        }

        if (source is IFromTheEnd<T> { Applies: true } filtered)
        {
            found = filtered.TryGetLast(static _ => true, out T last);
            return last;
        }

        using var items = new LazyReader<T>(source.GetEnumerator());
        found = false;
        while (items.Pass())
        {
            found = true;
        }

        return found ? items.Evaluate() : default;
    }

    /// <summary>Serves ElementAt and ElementAtOrDefault.</summary>
    public static T? TryGetElementAtNonIterator<T>(IEnumerable<T> source, int index, out bool found)
    {
        found = index >= 0;
        if (!found)
        {
            return default;
        }

        if (source is IJumping<T> { CanJump: true } jumping)
        {
            return jumping.TryGetAt(index, out found);
        }

        using var items = new LazyReader<T>(source.GetEnumerator());
        for (int left = index; found && left >= 0; left--)
        {
            found = items.Pass();
        }

        return found ? items.Evaluate() : default;
    }
}
