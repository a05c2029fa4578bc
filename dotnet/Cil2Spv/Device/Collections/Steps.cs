// The steps with one source that have shortcuts.
namespace Cil2Spv.Device;

/// <summary>Range and Repeat, which are lists to System.Linq.</summary>
internal sealed class Generated<T>(Func<IEnumerator<T>> open, int count, Func<int, T> elementAt) : Deferred<T>(open)
{
    public override long CheapCount => count;

    public override bool IsIndexed => true;

    public override bool LeadsSelectors => true;

    public override bool IsEmptyArray => count == 0;

    public override int Count() => count;

    public override bool TryGetLast(out T element) => TryGetAt(count - 1, out element);

    public override bool TryGetAt(long index, out T element)
    {
        bool exists = index >= 0 && index < count;
        element = exists ? elementAt((int)index) : default!;
        return exists;
    }
}

/// <summary>One filter asks the one before it through this, as a direct call would count as recursion.</summary>
internal interface IFiltered<T>
{
    bool SearchBackwards(Func<T, bool> alsoHolds, out T last);
}

internal sealed class Filtered<T>(Func<IEnumerator<T>> open, IEnumerable<T> source, Func<T, bool> predicate)
    : Deferred<T>(open), IFiltered<T>
{
    public override bool IsEmptyArray => Shortcuts.IsEmptyArray(source);

    public override bool StartsFromTheEnd =>
        source is IFiltered<T> ? ((Deferred<T>)source).StartsFromTheEnd : Shortcuts.IsPlain(source);

    public override bool TryGetLast(out T element) =>
        StartsFromTheEnd ? SearchBackwards(static _ => true, out element) : base.TryGetLast(out element);

    public bool SearchBackwards(Func<T, bool> alsoHolds, out T last)
    {
        if (source is IFiltered<T> earlier)
        {
            Func<T, bool> holds = predicate; // capturing this object would keep it from dissolving
            return earlier.SearchBackwards(element => holds(element) && alsoHolds(element), out last);
        }

        for (long index = Shortcuts.CountCheaply(source) - 1; index >= 0; index--)
        {
            if (Shortcuts.TryGetAt(source, index, out last) && predicate(last) && alsoHolds(last))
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
    Func<T, TResult> selector) : Deferred<TResult>(open)
{
    public override long CheapCount => LeadsSelectors ? Shortcuts.CountCheaply(source) : -1;

    public override bool IsIndexed => Shortcuts.IsIndexed(source);

    public override bool LeadsSelectors => Shortcuts.LeadsSelectors(source);

    public override bool IsEmptyArray => Shortcuts.IsEmptyArray(source);

    public override bool EndsInSelector => true;

    public override bool StartsFromTheEnd => source is Deferred<T> { StartsFromTheEnd: true };

    public override bool TryGetFirst(out TResult element) => LeadsSelectors
        ? Select(Shortcuts.TryGetFirst(source, out T first), first, out element)
        : base.TryGetAt(0, out element);

    public override bool TryGetLast(out TResult element) => LeadsSelectors || StartsFromTheEnd
        ? Select(Shortcuts.TryGetLast(source, out T last), last, out element)
        : base.TryGetLast(out element);

    public override bool TryGetAt(long index, out TResult element) => LeadsSelectors
        ? Select(Shortcuts.TryGetAt(source, index, out T found), found, out element)
        : base.TryGetAt(index, out element);

    private bool Select(bool exists, T element, out TResult result)
    {
        result = exists ? selector(element) : default!;
        return exists;
    }
}

/// <summary>Skip and Take. An <c>end</c> above every int stands for none.</summary>
internal sealed class Sliced<T>(Func<IEnumerator<T>> open, IEnumerable<T> source, long start, long end)
    : Deferred<T>(open)
{
    public IEnumerable<T> Source => source;

    public long Start => start;

    public long End => end;

    public override long CheapCount =>
        (IsIndexed || IsWhole) && Shortcuts.CountCheaply(source) is >= 0 and var whole
            ? Math.Max(Math.Min(whole, end) - start, 0)
            : -1;

    public override bool IsIndexed => Shortcuts.IsIndexed(source);

    public override bool LeadsSelectors => !IsWhole || Shortcuts.LeadsSelectors(source);

    public override bool IsEmptyArray => end <= start || Shortcuts.IsEmptyArray(source);

    /// <summary>Whether System.Linq has a list in its place.</summary>
    public bool IsList => IsIndexed && source is not Deferred<T> { EndsInSelector: true };

    // System.Linq drops a Skip of nothing.
    private bool IsWhole => end > int.MaxValue && start == 0 && source is Deferred<T>;

    public override int Count() =>
        IsList ? (int)CheapCount
        : end <= int.MaxValue || source is Deferred<T> { EndsInSelector: true, LeadsSelectors: true } ? base.Count()
        : (int)Math.Max(EnumerableEnds.Count(source) - start, 0);

    public override bool Contains(T value) => IsWhole ? EnumerableEnds.Contains(source, value) : base.Contains(value);

    public override bool TryGetLast(out T element)
    {
        long whole = source is Deferred<T> || IsIndexed ? Shortcuts.CountCheaply(source) : -1;
        element = default!;
        return end > start && (whole <= start && !IsWhole ? base.TryGetLast(out element)
            : whole >= end ? Shortcuts.TryGetAt(source, end - 1, out element)
            : Shortcuts.TryGetLast(source, out element));
    }

    public override bool TryGetAt(long index, out T element)
    {
        element = default!;
        return index < end - start && Shortcuts.TryGetAt(source, start + index, out element);
    }
}
