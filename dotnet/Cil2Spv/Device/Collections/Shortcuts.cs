// What System.Linq can find out about a sequence without enumerating it. A kernel takes the same shortcuts, since they
// show when a step's function throws or has an effect.
namespace Cil2Spv.Device;

internal interface ICounted
{
    /// <summary>Negative if it would take enumerating.</summary>
    long CheapCount { get; }
}

/// <summary>Filters of an array or a list, with selectors after them, are searched from the end.</summary>
internal interface IFromTheEnd<T>
{
    bool Applies { get; }

    bool TryGetLast(Func<T, bool> alsoHolds, out T last);
}

internal static class Shortcuts
{
    public static long CountCheaply<T>(IEnumerable<T> source) =>
        source is ICounted counted ? counted.CheapCount : source is ICollection<T> collection ? collection.Count : -1;

    public static long Add(long first, long second) => first < 0 || second < 0 ? -1 : first + second;
}

/// <summary>Takes its count from a function.</summary>
internal sealed class Counted<T>(Func<IEnumerator<T>> open, Func<long> count) : Deferred<T>(open), ICounted
{
    public long CheapCount => count();
}

internal sealed class Filtered<T>(Func<IEnumerator<T>> open, IEnumerable<T> source, Func<T, bool> predicate)
    : Deferred<T>(open), IFromTheEnd<T>
{
    public bool Applies => source is T[] or List<T> || (source is Filtered<T> && ((IFromTheEnd<T>)source).Applies);

    public bool TryGetLast(Func<T, bool> alsoHolds, out T last)
    {
        if (source is IFromTheEnd<T> earlier)
        {
            Func<T, bool> holds = predicate; // capturing this object would keep it from dissolving
            return earlier.TryGetLast(element => holds(element) && alsoHolds(element), out last);
        }

        for (int index = ((IList<T>)source).Count - 1; index >= 0; index--)
        {
            last = ((IList<T>)source)[index];
            if (predicate(last) && alsoHolds(last))
            {
                return true;
            }
        }

        last = default!;
        return false;
    }
}

internal sealed class Selected<T, TResult>(
    Func<IEnumerator<TResult>> open,
    IEnumerable<T> source,
    Func<T, TResult> selector) : Deferred<TResult>(open), ICounted, IFromTheEnd<TResult>
{
    public long CheapCount => source is IList<T> or ICounted ? Shortcuts.CountCheaply(source) : -1;

    public bool Applies => source is IFromTheEnd<T> { Applies: true };

    // No filter after a selector applies, so there is nothing else to test.
    public bool TryGetLast(Func<TResult, bool> alsoHolds, out TResult last)
    {
        bool exists = ((IFromTheEnd<T>)source).TryGetLast(static _ => true, out T element);
        last = exists ? selector(element) : default!;
        return exists;
    }
}
