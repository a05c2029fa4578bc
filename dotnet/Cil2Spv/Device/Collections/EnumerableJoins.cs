using System.Collections;
using System.Runtime.CompilerServices;
using static Cil2Spv.Device.EnumerableStandIns;

namespace Cil2Spv.Device;

/// <summary>As <see cref="EnumerableStandIns"/>, for the steps that join sequences or change their type.</summary>
[Replaces("System.Linq.Enumerable")]
internal static class EnumerableJoins
{
    public static IEnumerable<T> Concat<T>(IEnumerable<T> first, IEnumerable<T> second) =>
        new Concatenated<T>(Join(first, second), first, second);

    public static IEnumerable<T> Append<T>(IEnumerable<T> source, T element)
    {
        IEnumerable<T> added = Repeat(element, 1);
        return new Extended<T>(Join(source, added), source, added, element, isPrepended: false);
    }

    public static IEnumerable<T> Prepend<T>(IEnumerable<T> source, T element)
    {
        IEnumerable<T> added = Repeat(element, 1);
        return new Extended<T>(Join(added, source), added, source, element, isPrepended: true);
    }

    public static IEnumerable<T> DefaultIfEmpty<T>(IEnumerable<T> source, T defaultValue)
    {
        ArgumentNullException.ThrowIfNull(source);
        return new Defaulted<T>(Open, source, defaultValue);

        IEnumerator<T> Open()
        {
            IEnumerator<T> items = Start(source);
            bool isFirst = true;
            return new Cursor<T>(items, null, (out T element) =>
            {
                bool exists = items.MoveNext(), wasFirst = isFirst;
                (element, isFirst) = (exists ? items.Current : defaultValue, false);
                return exists || wasFirst;
            });
        }
    }

    public static IEnumerable<TResult> SelectMany<T, TResult>(
        IEnumerable<T> source,
        Func<T, IEnumerable<TResult>> selector)
    {
        IEnumerable<TResult> elements = SelectMany(source, selector, static (_, inner) => inner);
        return new Flattened<T, TResult>(elements.GetEnumerator, source, selector);
    }

    public static IEnumerable<TResult> SelectMany<T, TInner, TResult>(
        IEnumerable<T> source,
        Func<T, IEnumerable<TInner>> collectionSelector,
        Func<T, TInner, TResult> resultSelector)
    {
        ArgumentNullException.ThrowIfNull(collectionSelector);
        ArgumentNullException.ThrowIfNull(resultSelector);
        ArgumentNullException.ThrowIfNull(source);
        return new Deferred<TResult>(() =>
        {
            IEnumerator<T> items = Start(source);
            var inner = new InnerReader<TInner>();
            T outer = default!;
            return new Cursor<TResult>(items, inner, (out TResult result) =>
            {
                TInner element;
                while (!inner.TryRead(out element))
                {
                    if (!Read(items, out outer))
                    {
                        result = default!;
                        return false;
                    }

                    inner.Start(collectionSelector(outer));
                }

                result = resultSelector(outer, element);
                return true;
            });
        });
    }

    public static IEnumerable<TResult> OfType<TResult>(IEnumerable source) =>
        Convert<TResult>(source, static element => element is TResult);

    public static IEnumerable<TResult> Cast<TResult>(IEnumerable source) =>
        source as Deferred<TResult> ?? Convert<TResult>(source, static _ => true);

    public static IEnumerable<(TFirst First, TSecond Second, TThird Third)> Zip<TFirst, TSecond, TThird>(
        IEnumerable<TFirst> first,
        IEnumerable<TSecond> second,
        IEnumerable<TThird> third) =>
        Zip(Zip(first, second), third, static (two, last) => (two.First, two.Second, last));

    public static IEnumerable<(TFirst First, TSecond Second)> Zip<TFirst, TSecond>(
        IEnumerable<TFirst> first,
        IEnumerable<TSecond> second) => Zip(first, second, static (left, right) => (left, right));

    public static IEnumerable<TResult> Zip<TFirst, TSecond, TResult>(
        IEnumerable<TFirst> first,
        IEnumerable<TSecond> second,
        Func<TFirst, TSecond, TResult> resultSelector)
    {
        ArgumentNullException.ThrowIfNull(first);
        ArgumentNullException.ThrowIfNull(second);
        ArgumentNullException.ThrowIfNull(resultSelector);
        return new Deferred<TResult>(() =>
        {
            IEnumerator<TFirst> lefts = Start(first);
            IEnumerator<TSecond> rights = Start(second);
            return new Cursor<TResult>(lefts, rights, (out TResult result) =>
            {
                bool exists = lefts.MoveNext() && rights.MoveNext();
                result = exists ? resultSelector(lefts.Current, rights.Current) : default!;
                return exists;
            });
        });
    }

    private static Func<IEnumerator<T>> Join<T>(IEnumerable<T> first, IEnumerable<T> second)
    {
        ArgumentNullException.ThrowIfNull(first);
        ArgumentNullException.ThrowIfNull(second);
        return Open;

        // The second is opened with the first, so that nothing is allocated in the loop.
        IEnumerator<T> Open()
        {
            IEnumerator<T> early = Start(first);
            IEnumerator<T> late = Start(second);
            bool isEarly = true;
            return new Cursor<T>(early, late, (out T element) =>
            {
                element = default!;
                isEarly = isEarly && Read(early, out element);
                return isEarly || Read(late, out element);
            });
        }
    }

    // Untyped enumerators need reflection, so the source is read by the type that it turns out to have.
    private static IEnumerable<TResult> Convert<TResult>(IEnumerable source, Func<object?, bool> keeps) => source switch
    {
        null => throw new ArgumentNullException(nameof(source)),
        IEnumerable<object?> objects => Keep<object?, TResult>(objects, keeps),
        IEnumerable<TResult> typed => Keep<TResult, TResult>(typed, keeps),
        TResult[,] or TResult[,,] => Keep<TResult, TResult>(ElementsOf(Unsafe.As<TResult[]>(source)), keeps),
        _ => Keep<object?, TResult>(Boxes(source), keeps),
    };

    private static IEnumerable<TResult> Keep<T, TResult>(IEnumerable<T> items, Func<object?, bool> keeps) =>
        Select(Where(items, element => keeps(element)), static element => (TResult)(object)element!);

    private static IEnumerable<T> ElementsOf<T>(T[] array) =>
        Select(Range(0, array.Length), index => TypedArrays.Elements(array)[index]);

    private static IEnumerable<object?> Boxes(IEnumerable source)
    {
        foreach (object? element in source)
        {
            yield return element;
        }
    }
}
