using System.Collections;

// What System.Linq finds out about a sequence without working out every element. A kernel takes the same shortcuts,
// since they show when a step's function throws or has an effect.
namespace Cil2Spv.Device;

/// <summary>A step of a query. Its ends enumerate it, unless a subclass knows a shorter way.</summary>
internal class Deferred<T>(Func<IEnumerator<T>> open) : IEnumerable<T>
{
    /// <summary>Negative if it would take enumerating.</summary>
    public virtual long CheapCount => -1;

    /// <summary>Whether Skip and Take read it by index.</summary>
    public virtual bool IsIndexed => false;

    /// <summary>Whether a selector after it leaves Skip, Take and the search for one element to it.</summary>
    public virtual bool LeadsSelectors => false;

    /// <summary>Whether System.Linq has an empty array in its place, which Concat drops.</summary>
    public virtual bool IsEmptyArray => false;

    /// <summary>Whether System.Linq has an array or a List in its place, as the step adds nothing.</summary>
    public virtual bool IsPlain => false;

    public virtual bool EndsInSelector => false;

    /// <summary>Whether it filters an array or a List, which Last searches backwards. Selectors may follow.</summary>
    public virtual bool StartsFromTheEnd => false;

    public IEnumerator<T> GetEnumerator() => open();

    IEnumerator IEnumerable.GetEnumerator() => open();

    public virtual int Count() => Walks.Count(this);

    public virtual bool Contains(T value) => Walks.Contains(this, value);

    public virtual bool TryGetFirst(out T element) => TryGetAt(0, out element);

    public virtual bool TryGetLast(out T element) => Walks.TryGetLast(this, out element);

    public virtual bool TryGetAt(long index, out T element) => Walks.TryGetAt(this, index, out element);
}

/// <summary>The members of <see cref="Deferred{T}"/>, for any sequence.</summary>
internal static class Shortcuts
{
    public static long CountCheaply<T>(IEnumerable<T> source) =>
        source is Deferred<T> step ? (step.IsEmptyArray ? 0 : step.CheapCount)
        : source is ICollection<T> collection ? collection.Count
        : -1;

    public static bool IsIndexed<T>(IEnumerable<T> source) =>
        source is Deferred<T> step ? step.IsIndexed : source is IList<T>;

    public static bool LeadsSelectors<T>(IEnumerable<T> source) =>
        source is Deferred<T> step ? step.LeadsSelectors : source is IList<T>;

    public static bool IsEmptyArray<T>(IEnumerable<T> source) =>
        source is Deferred<T> step ? step.IsEmptyArray : source is T[] { Length: 0 };

    public static bool IsPlain<T>(IEnumerable<T> source) =>
        source is Deferred<T> step ? step.IsPlain : source is T[] or List<T>;

    public static bool TryGetFirst<T>(IEnumerable<T> source, out T element) =>
        source is Deferred<T> step ? step.TryGetFirst(out element) : TryGetAt(source, 0, out element);

    public static bool TryGetLast<T>(IEnumerable<T> source, out T element) => source switch
    {
        Deferred<T> step => step.TryGetLast(out element),
        IList<T> list => TryIndex(list, list.Count - 1, out element),
        _ => Walks.TryGetLast(source, out element),
    };

    public static bool TryGetAt<T>(IEnumerable<T> source, long index, out T element) => source switch
    {
        Deferred<T> step => step.TryGetAt(index, out element),
        IList<T> list => TryIndex(list, index, out element),
        _ => Walks.TryGetAt(source, index, out element),
    };

    private static bool TryIndex<T>(IList<T> list, long index, out T element)
    {
        bool exists = index >= 0 && index < list.Count;
        element = exists ? list[(int)index] : default!;
        return exists;
    }
}

/// <summary>The ends that enumerate. Those that want one element run a last selector only for that.</summary>
internal static class Walks
{
    public static int Count<T>(IEnumerable<T> source)
    {
        using IEnumerator<T> items = source.GetEnumerator();
        int count = 0;
        while (items.MoveNext())
        {
            count = checked(count + 1);
        }

        return count;
    }

    public static bool Contains<T>(IEnumerable<T> source, T value) => Enumerable.Contains(source, value, null);

    public static bool TryGetLast<T>(IEnumerable<T> source, out T element)
    {
        using var items = new LazyReader<T>(source.GetEnumerator());
        bool found = false;
        while (items.Pass())
        {
            found = true;
        }

        element = found ? items.Evaluate() : default!;
        return found;
    }

    public static bool TryGetAt<T>(IEnumerable<T> source, long index, out T element)
    {
        using var items = new LazyReader<T>(source.GetEnumerator());
        bool found = true;
        for (long left = index; found && left >= 0; left--)
        {
            found = items.Pass();
        }

        element = found ? items.Evaluate() : default!;
        return found;
    }
}
