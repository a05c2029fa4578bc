// What System.Linq can find out about a sequence without enumerating it. A kernel takes the same shortcuts, since they
// show when a step's function throws or has an effect.
namespace Cil2Spv.Device;

internal interface ICounted
{
    /// <summary>Negative if it would take enumerating.</summary>
    long CheapCount { get; }
}

/// <summary>Joins, and filters of an array or a list, with selectors after them, are searched from the end.</summary>
internal interface IFromTheEnd<T>
{
    bool Applies { get; }

    bool TryGetLast(Func<T, bool> alsoHolds, out T last);
}

/// <summary>A sequence that asks its sources for an element by its index.</summary>
internal interface IJumping<T>
{
    bool CanJump { get; }

    T? TryGetAt(int index, out bool found);
}

internal static class Shortcuts
{
    public static long CountCheaply<T>(IEnumerable<T> source) =>
        source is ICounted counted ? counted.CheapCount : source is ICollection<T> collection ? collection.Count : -1;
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
    Func<T, TResult> selector) : Deferred<TResult>(open), ICounted, IFromTheEnd<TResult>, IJumping<TResult>
{
    public long CheapCount => source is IList<T> or ICounted ? Shortcuts.CountCheaply(source) : -1;

    public bool Applies => source is IFromTheEnd<T> { Applies: true };

    public bool CanJump => source is IJumping<T> { CanJump: true };

    public TResult? TryGetAt(int index, out bool found)
    {
        T? element = ((IJumping<T>)source).TryGetAt(index, out found);
        return found ? selector(element!) : default;
    }

    // No filter after a selector applies, so there is nothing else to test.
    public bool TryGetLast(Func<TResult, bool> alsoHolds, out TResult last)
    {
        bool exists = ((IFromTheEnd<T>)source).TryGetLast(static _ => true, out T element);
        last = exists ? selector(element) : default!;
        return exists;
    }
}

internal sealed class Joined<T>(Func<IEnumerator<T>> open, IEnumerable<T> first, IEnumerable<T> second, bool canJump)
    : Deferred<T>(open), ICounted, IFromTheEnd<T>, IJumping<T>
{
    public long CheapCount =>
        (Shortcuts.CountCheaply(first), Shortcuts.CountCheaply(second)) is ( >= 0 and var early, >= 0 and var late)
            ? early + late
            : -1;

    public bool Applies => true;

    public bool CanJump => canJump && Shortcuts.CountCheaply(first) >= 0;

    public bool TryGetLast(Func<T, bool> alsoHolds, out T last)
    {
        last = EnumerableEnds.TryGetLastNonIterator(second, out bool found)!;
        last = found ? last : EnumerableEnds.TryGetLastNonIterator(first, out found)!;
        return found;
    }

    public T? TryGetAt(int index, out bool found)
    {
        long early = Shortcuts.CountCheaply(first);
        return index < early
            ? EnumerableEnds.TryGetElementAtNonIterator(first, index, out found)
            : EnumerableEnds.TryGetElementAtNonIterator(second, (int)(index - early), out found);
    }
}

internal sealed class Defaulted<T>(Func<IEnumerator<T>> open, IEnumerable<T> source, T fallback)
    : Deferred<T>(open), ICounted, IFromTheEnd<T>, IJumping<T>
{
    public long CheapCount => Shortcuts.CountCheaply(source) is var count and not 0 ? count : 1;

    public bool Applies => true;

    public bool CanJump => true;

    public bool TryGetLast(Func<T, bool> alsoHolds, out T last)
    {
        last = EnumerableEnds.TryGetLastNonIterator(source, out bool found)!;
        last = found ? last : fallback;
        return true;
    }

    public T? TryGetAt(int index, out bool found)
    {
        T? element = EnumerableEnds.TryGetElementAtNonIterator(source, index, out bool exists);
        found = exists || index == 0;
        return exists ? element : found ? fallback : default;
    }
}
