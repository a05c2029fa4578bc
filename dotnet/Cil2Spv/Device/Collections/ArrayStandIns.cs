namespace Cil2Spv.Device;

/// <summary>
/// The array methods whose IL needs reflection or the runtime, in terms of spans. Other overloads call these.
/// </summary>
[Replaces("System.Array")]
internal static class ArrayStandIns
{
    public static void Sort<T>(T[] array) => SortStandIns.Sort(TypedArrays.Elements(array));

    public static void Sort<T>(T[] array, Comparison<T> comparison) =>
        SortStandIns.Sort(TypedArrays.Elements(array), comparison);

    public static void Sort<T>(T[] array, int index, int length, IComparer<T>? comparer) =>
        SortStandIns.Sort(Part(array, index, length), comparer);

    public static void Sort<TKey, TItem>(TKey[] keys, TItem[]? items, int index, int length, IComparer<TKey>? comparer)
    {
        if (items is null)
        {
            Sort(keys, index, length, comparer);
        }
        else
        {
            SortStandIns.Sort(Part(keys, index, length), Part(items, index, length), comparer);
        }
    }

    public static int BinarySearch<T>(T[] array, int index, int length, T value, IComparer<T>? comparer)
    {
        ReadOnlySpan<T> part = Part(array, index, length);
        try
        {
            int found = part.BinarySearch(new Sought<T>(value, comparer));
            return found < 0 ? found - index : found + index;
        }
        catch (Exception)
        {
            throw new InvalidOperationException(SortStandIns.ComparerFailed);
        }
    }

    private static Span<T> Part<T>(T[] array, int index, int length) =>
        TypedArrays.Part(TypedArrays.Elements(array), index, length);

    // An array's search passes the element to the comparer first; a span's passes it second.
    private readonly struct Sought<T>(T value, IComparer<T>? comparer) : IComparable<T>
    {
        public int CompareTo(T? element) =>
            -Math.Sign(comparer is null ? DefaultComparer<T>.Order(element, value) : comparer.Compare(element, value));
    }
}

/// <summary>Gives <c>array[1..3]</c>, which a kernel can make if its length is constant.</summary>
[Replaces("System.Runtime.CompilerServices.RuntimeHelpers")]
internal static class ArrayCopyStandIns
{
    public static T[] GetSubArray<T>(T[] array, Range range)
    {
        Span<T> part = TypedArrays.Elements(array)[range];
        T[] copy = new T[part.Length];
        part.CopyTo(TypedArrays.Elements(copy));
        return copy;
    }
}
