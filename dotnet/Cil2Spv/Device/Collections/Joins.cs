// The shortcuts of the steps that join sequences. The order in which they ask their parts is System.Linq's.
namespace Cil2Spv.Device;

internal abstract class Joined<T>(Func<IEnumerator<T>> open, IEnumerable<T> first, IEnumerable<T> second)
    : Deferred<T>(open)
{
    public override long CheapCount =>
        (Shortcuts.CountCheaply(first), Shortcuts.CountCheaply(second)) is ( >= 0 and var early, >= 0 and var late)
            ? early + late
            : -1;

    public override bool LeadsSelectors => true;

    protected IEnumerable<T> First => first;

    protected IEnumerable<T> Second => second;

    public override bool TryGetFirst(out T element) =>
        Shortcuts.TryGetFirst(first, out element) || Shortcuts.TryGetFirst(second, out element);

    public override bool TryGetLast(out T element) =>
        Shortcuts.TryGetLast(second, out element) || Shortcuts.TryGetLast(first, out element);
}

/// <summary>One Concat asks the one before it through this, as a direct call would count as recursion.</summary>
internal interface IConcatenated<T>
{
    bool HasBothParts { get; }

    bool HasOnlyCollections { get; }

    bool Search(ref long index, out T element);
}

internal sealed class Concatenated<T>(Func<IEnumerator<T>> open, IEnumerable<T> first, IEnumerable<T> second)
    : Joined<T>(open, first, second), IConcatenated<T>
{
    public override long CheapCount => IsLong && !HasOnlyCollections ? -1 : base.CheapCount;

    public override bool IsEmptyArray => Shortcuts.IsEmptyArray(First) && Shortcuts.IsEmptyArray(Second);

    public override bool IsIndexed => Shortcuts.IsEmptyArray(First)
        ? Shortcuts.IsIndexed(Second)
        : Shortcuts.IsEmptyArray(Second) && Shortcuts.IsIndexed(First);

    public override bool IsPlain => Shortcuts.IsEmptyArray(First)
        ? Shortcuts.IsPlain(Second)
        : Shortcuts.IsEmptyArray(Second) && Shortcuts.IsPlain(First);

    public override bool EndsInSelector => Shortcuts.IsEmptyArray(First)
        ? Second is Deferred<T> { EndsInSelector: true }
        : Shortcuts.IsEmptyArray(Second) && First is Deferred<T> { EndsInSelector: true };

    public bool HasBothParts => !Shortcuts.IsEmptyArray(First) && !Shortcuts.IsEmptyArray(Second);

    // From the third part on, the last is asked first.
    private bool IsLong => First is IConcatenated<T> { HasBothParts: true } && HasBothParts;

    public bool HasOnlyCollections =>
        (First is IConcatenated<T> earlier ? earlier.HasOnlyCollections : IsCollection(First)) && IsCollection(Second);

    public override int Count()
    {
        bool isLong = IsLong, mayBeCheap = HasBothParts && !isLong;
        int late = isLong ? EnumerableEnds.Count(Second) : 0;
        return checked(CountOf(First, mayBeCheap) + (isLong ? late : CountOf(Second, mayBeCheap)));
    }

    public override bool Contains(T value)
    {
        bool isLong = IsLong;
        return (isLong && EnumerableEnds.Contains(Second, value))
            || EnumerableEnds.Contains(First, value)
            || (!isLong && EnumerableEnds.Contains(Second, value));
    }

    public override bool TryGetAt(long index, out T element) =>
        Shortcuts.IsEmptyArray(First) ? Shortcuts.TryGetAt(Second, index, out element)
        : Shortcuts.IsEmptyArray(Second) ? Shortcuts.TryGetAt(First, index, out element)
        : Search(ref index, out element);

    public bool Search(ref long index, out T element)
    {
        bool found = First is IConcatenated<T> earlier
            ? earlier.Search(ref index, out element)
            : SearchPart(First, ref index, out element);
        return found || SearchPart(Second, ref index, out element);
    }

    private static bool IsCollection(IEnumerable<T> part) =>
        part is ICollection<T> or Generated<T> or Sliced<T> { IsList: true } or Deferred<T> { IsPlain: true };

    private static int CountOf(IEnumerable<T> part, bool mayBeCheap) =>
        mayBeCheap && Shortcuts.CountCheaply(part) is >= 0 and var count ? (int)count : EnumerableEnds.Count(part);

    // Takes the part's length off the index if the element lies beyond.
    private static bool SearchPart(IEnumerable<T> part, ref long index, out T element)
    {
        element = default!;
        long count = Shortcuts.CountCheaply(part);
        if (count >= 0)
        {
            index -= count;
            return index < 0 && Shortcuts.TryGetAt(part, index + count, out element);
        }

        using IEnumerator<T> items = part.GetEnumerator();
        while (EnumerableStandIns.Read(items, out element))
        {
            if (index-- == 0)
            {
                return true;
            }
        }

        return false;
    }
}

/// <summary>Append and Prepend: one of the two parts is <c>source</c>, and the other holds <c>added</c>.</summary>
internal sealed class Extended<T>(
    Func<IEnumerator<T>> open,
    IEnumerable<T> first,
    IEnumerable<T> second,
    T added,
    bool isPrepended) : Joined<T>(open, first, second)
{
    private IEnumerable<T> Source => isPrepended ? Second : First;

    // Several in a row have no shortcut to one element.
    private bool IsLong => Source is Extended<T>;

    public override int Count() => EnumerableEnds.Count(Source) + 1;

    public override bool Contains(T value) =>
        EqualityComparer<T>.Default.Equals(added, value) || EnumerableEnds.Contains(Source, value);

    public override bool TryGetFirst(out T element) =>
        IsLong ? Walks.TryGetAt(this, 0, out element) : base.TryGetFirst(out element);

    public override bool TryGetLast(out T element) =>
        IsLong ? Walks.TryGetLast(this, out element) : base.TryGetLast(out element);

    public override bool TryGetAt(long index, out T element) =>
        IsLong ? Walks.TryGetAt(this, index, out element)
        : index == 0 ? base.TryGetFirst(out element)
        : isPrepended ? Shortcuts.TryGetAt(Second, index - 1, out element)
        : Walks.TryGetAt(this, index, out element);
}

internal sealed class Defaulted<T>(Func<IEnumerator<T>> open, IEnumerable<T> source, T fallback) : Deferred<T>(open)
{
    public override long CheapCount => Shortcuts.CountCheaply(source) is var count and not 0 ? count : 1;

    public override bool LeadsSelectors => true;

    public override bool IsIndexed => IsPlain;

    public override bool IsPlain => source is T[] { Length: > 0 } or Defaulted<T> { IsPlain: true };

    public override int Count() => Math.Max(EnumerableEnds.Count(source), 1);

    public override bool Contains(T value) =>
        Shortcuts.CountCheaply(source) > 0 ? EnumerableEnds.Contains(source, value) : base.Contains(value);

    public override bool TryGetFirst(out T element) =>
        Shortcuts.TryGetFirst(source, out element) || FallBack(out element);

    public override bool TryGetLast(out T element) =>
        Shortcuts.TryGetLast(source, out element) || FallBack(out element);

    public override bool TryGetAt(long index, out T element) =>
        Shortcuts.TryGetAt(source, index, out element) || (index == 0 && FallBack(out element));

    private bool FallBack(out T element)
    {
        element = fallback;
        return true;
    }
}

/// <summary>SelectMany with one selector.</summary>
internal sealed class Flattened<T, TResult>(
    Func<IEnumerator<TResult>> open,
    IEnumerable<T> source,
    Func<T, IEnumerable<TResult>> selector) : Deferred<TResult>(open)
{
    public override bool LeadsSelectors => true;

    public override bool IsEmptyArray => Shortcuts.IsEmptyArray(source);

    public override int Count()
    {
        int count = 0;
        foreach (T element in source)
        {
            count = checked(count + EnumerableEnds.Count(selector(element)));
        }

        return count;
    }

    public override bool Contains(TResult value)
    {
        foreach (T element in source)
        {
            if (EnumerableEnds.Contains(selector(element), value))
            {
                return true;
            }
        }

        return false;
    }
}
