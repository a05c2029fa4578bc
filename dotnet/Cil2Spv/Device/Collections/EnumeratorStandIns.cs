using System.Collections;

// Behind IEnumerable<T>, the framework gives all empty collections one shared enumerator. That is an object of the
// host, and a choice between it and a new one keeps both in memory. These always make a new one, which dissolves.
namespace Cil2Spv.Device;

[Replaces("System.Collections.Generic.List`1")]
internal static class ListEnumeratorStandIns<T>
{
    public static IEnumerator<T> GetEnumerator(List<T> list) => list.GetEnumerator();
}

[Replaces("System.Collections.Generic.HashSet`1")]
internal static class SetEnumeratorStandIns<T>
{
    public static IEnumerator<T> GetEnumerator(HashSet<T> set) => set.GetEnumerator();
}

[Replaces(
    "System.Collections.Generic.Dictionary`2",
    "System.Collections.Generic.Dictionary`2+KeyCollection",
    "System.Collections.Generic.Dictionary`2+ValueCollection")]
internal static class DictionaryEnumeratorStandIns<TKey, TValue>
    where TKey : notnull
{
    public static IEnumerator<KeyValuePair<TKey, TValue>> GetEnumerator(Dictionary<TKey, TValue> table) =>
        table.GetEnumerator();

    public static IEnumerator<TKey> GetEnumerator(Dictionary<TKey, TValue>.KeyCollection keys) => keys.GetEnumerator();

    public static IEnumerator<TValue> GetEnumerator(Dictionary<TKey, TValue>.ValueCollection values) =>
        values.GetEnumerator();
}

[Replaces("System.Collections.Immutable.ImmutableArray`1+EnumeratorObject")]
internal static class ImmutableArrayStandIns<T>
{
    public static IEnumerator<T> Create(T[] array) => ArrayEnumerators.Create(array);
}

/// <summary>The compiler calls this for an array's own enumerator.</summary>
internal static class ArrayEnumerators
{
    public static IEnumerator<T> Create<T>(T[] array) => new Enumerator<T>(array);

    private sealed class Enumerator<T>(T[] array) : IEnumerator<T>
    {
        private int index = -1;

        public T Current => (uint)index < (uint)array.Length
            ? array[index]
            : throw new InvalidOperationException("Enumeration has either not started or has already finished.");

        object? IEnumerator.Current => Current;

        public bool MoveNext() => (index = Math.Min(index + 1, array.Length)) < array.Length;

        public void Reset() => index = -1;

        public void Dispose()
        {
        }
    }
}
