namespace Cil2Spv.Device;

/// <summary>
/// The ends of System.Linq that pass over elements, and so run a step's function for only some. The others, such as
/// Sum and Max, run as the framework wrote them.
/// </summary>
[Replaces("System.Linq.Enumerable")]
internal static class EnumerableEnds
{
    public static bool Any<T>(IEnumerable<T> source)
    {
        ArgumentNullException.ThrowIfNull(source);
        long count = Shortcuts.CountCheaply(source);
        return count >= 0 ? count > 0 : source is Deferred<T> step ? step.TryGetFirst(out _) : HasElement(source);
    }

    public static int Count<T>(IEnumerable<T> source) => source switch
    {
        null => throw new ArgumentNullException(nameof(source)),
        Deferred<T> step => step.Count(),
        ICollection<T> collection => collection.Count,
        System.Collections.ICollection and IReadOnlyCollection<T> collection => collection.Count,
        _ => Walks.Count(source),
    };

    public static bool Contains<T>(IEnumerable<T> source, T value) => source switch
    {
        Deferred<T> step => step.Contains(value),
        ICollection<T> collection => collection.Contains(value),
        _ => Walks.Contains(source, value),
    };

    public static bool TryGetNonEnumeratedCount<T>(IEnumerable<T> source, out int count)
    {
        ArgumentNullException.ThrowIfNull(source);
        long known = Shortcuts.CountCheaply(source);
        known = known < 0 && source is System.Collections.ICollection untyped ? untyped.Count : known;
        count = checked((int)Math.Max(known, 0));
        return known >= 0;
    }

    /// <summary>Serves First and FirstOrDefault.</summary>
    public static T? TryGetFirstNonIterator<T>(IEnumerable<T> source, out bool found)
    {
        found = Shortcuts.TryGetFirst(source, out T element);
        return element;
    }

    /// <summary>Serves Last and LastOrDefault.</summary>
    public static T? TryGetLastNonIterator<T>(IEnumerable<T> source, out bool found)
    {
        found = Shortcuts.TryGetLast(source, out T element);
        return element;
    }

    /// <summary>Serves ElementAt and ElementAtOrDefault.</summary>
    public static T? TryGetElementAtNonIterator<T>(IEnumerable<T> source, int index, out bool found)
    {
        T? element = default;
        found = index >= 0 && Shortcuts.TryGetAt(source, index, out element);
        return element;
    }

    private static bool HasElement<T>(IEnumerable<T> source)
    {
        using IEnumerator<T> items = source.GetEnumerator();
        return items.MoveNext();
    }
}
