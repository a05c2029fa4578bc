using System.Diagnostics.CodeAnalysis;
using Cil2Spv.Queries;

namespace Cil2Spv;

public sealed partial class GpuQuery<T>
{
    /// <summary>Runs the query, and returns its elements.</summary>
    public T[] ToArray()
    {
        using Storing<T> storing = Store();
        using Sequence elements = storing.Run(toHost: true);
        return elements.Items as T[] ?? ((Scratch<T>)elements.Items).ToArray();
    }

    /// <summary>Starts the query. The task holds its elements or its exception.</summary>
    public async Task<T[]> ToArrayAsync()
    {
        using Storing<T> storing = Store();
        using Sequence elements = await storing.RunAsync().ConfigureAwait(false);
        return elements.Items as T[] ?? await ((Scratch<T>)elements.Items).ToArrayAsync().ConfigureAwait(false);
    }

    /// <summary>The number of elements.</summary>
    /// <exception cref="OverflowException">There are more than <see cref="int.MaxValue"/>.</exception>
    public int Count() => checked((int)LongCount());

    /// <summary>The number of elements for which <paramref name="predicate"/> holds.</summary>
    /// <inheritdoc cref="Count()"/>
    public int Count([GpuKernel] Func<T, bool> predicate) => Where(predicate).Count();

    /// <summary>The number of elements.</summary>
    public long LongCount() => step.Source?.Invoke().Count ?? Reduction<T, Counter<T>>.Run(this).Count;

    /// <summary>The number of elements for which <paramref name="predicate"/> holds.</summary>
    public long LongCount([GpuKernel] Func<T, bool> predicate) => Where(predicate).LongCount();

    /// <summary>Whether there is an element.</summary>
    public bool Any() => Search.FindsElement(this);

    /// <summary>Whether <paramref name="predicate"/> holds for some element.</summary>
    public bool Any([GpuKernel] Func<T, bool> predicate) => Where(predicate).Any();

    /// <summary>Whether <paramref name="predicate"/> holds for every element.</summary>
    public bool All([GpuKernel] Func<T, bool> predicate)
    {
        ArgumentNullException.ThrowIfNull(predicate);
        return !Any(element => !predicate(element));
    }

    /// <summary>The least element, or NaN if there is one. Nulls are skipped, and give null if they are all.</summary>
    /// <exception cref="InvalidOperationException">There is no element, and the type has no null.</exception>
    public T? Min() => Choices.FindExtreme<T, Least>(this);

    /// <summary>The least of what <paramref name="selector"/> makes of the elements.</summary>
    /// <inheritdoc cref="Min()"/>
    public TResult? Min<TResult>([GpuKernel] Func<T, TResult> selector) => Select(selector).Min();

    /// <summary>The greatest element; NaN only if all are. Nulls are skipped, and give null if they are all.</summary>
    /// <inheritdoc cref="Min()"/>
    public T? Max() => Choices.FindExtreme<T, Greatest>(this);

    /// <summary>The greatest of what <paramref name="selector"/> makes of the elements.</summary>
    /// <inheritdoc cref="Min()"/>
    public TResult? Max<TResult>([GpuKernel] Func<T, TResult> selector) => Select(selector).Max();

    /// <summary>Folds the elements in their order, but in any grouping.</summary>
    /// <param name="identity">What stands before the first element, and is the result if there is none.</param>
    /// <param name="associativeFunction">Combines two neighbours. It need not be commutative.</param>
    public T Aggregate(T identity, [GpuKernel] Func<T, T, T> associativeFunction)
    {
        ArgumentNullException.ThrowIfNull(associativeFunction);
        return Choices.Fold(this, identity, associativeFunction);
    }

    /// <summary>How many elements have each key.</summary>
    /// <param name="keyCount">The length of the result.</param>
    /// <param name="key">Gives an element's index in the result.</param>
    /// <exception cref="IndexOutOfRangeException">A key is negative, or not below the key count.</exception>
    public int[] CountBy(int keyCount, [GpuKernel] Func<T, int> key)
    {
        ArgumentOutOfRangeException.ThrowIfNegative(keyCount);
        ArgumentNullException.ThrowIfNull(key);
        return Histogram.Run(Select(key), keyCount);
    }

    /// <summary>The sum of the values that have each key. The default of their type is taken for zero.</summary>
    /// <param name="keyCount">The length of the result.</param>
    /// <param name="key">Gives an element's index in the result.</param>
    /// <param name="value">Gives an element's value, of any type that has an operator +.</param>
    /// <exception cref="IndexOutOfRangeException">A key is negative, or not below the key count.</exception>
    /// <exception cref="OverflowException">A sum of integers or decimals does not fit.</exception>
    public TValue[] SumBy<[DynamicallyAccessedMembers(Addition.Operators)] TValue>(
        int keyCount,
        [GpuKernel] Func<T, int> key,
        [GpuKernel] Func<T, TValue> value)
        where TValue : unmanaged
    {
        ArgumentOutOfRangeException.ThrowIfNegative(keyCount);
        ArgumentNullException.ThrowIfNull(key);
        ArgumentNullException.ThrowIfNull(value);
        return KeyedSums<TValue>.Run(
            Select(element => new Keyed<TValue>(Keys.Check(key(element), keyCount), value(element))),
            keyCount);
    }

    [Fusion(FusionRole.Stores)]
    internal Storing<T> Store()
    {
        var storing = new Storing<T>();
        storing.Pass = Open(storing.Kernel);
        return storing;
    }
}
