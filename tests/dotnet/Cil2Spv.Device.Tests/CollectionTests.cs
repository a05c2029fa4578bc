using System.Runtime.InteropServices;

namespace Cil2Spv.Device.Tests;

/// <summary>The stand-ins for sorting, searching, copying and comparing do what the framework's methods do.</summary>
public class CollectionTests
{
    private readonly Random random = new(3);

    private enum Small : sbyte
    {
        Low = -100,
        High = 100,
    }

    private enum Large : ulong
    {
        Low = 1,
        High = ulong.MaxValue - 7,
    }

    [Fact]
    public void SortLeavesEqualKeysInTheOrderOfTheClr()
    {
        for (int length = 0; length < 400; length++)
        {
            CheckSort(random.GetItems([float.NaN, -0f, 0f, 1f, 2f, 3f, -4f], length), null);
            CheckSort(Numbers(length, length / 2), null);
            CheckSort(Numbers(length, 1000), Comparer<int>.Create((a, b) => (b % 10) - (a % 10)));
            CheckSort(Numbers(length % 17, 4), Comparer<int>.Create((a, b) => a < b ? -1 : 1));
        }
    }

    // McIlroy's adversary fixes keys only when it must, which drives any quicksort into its fallback.
    [Fact]
    public void SortFallsBackToAHeapAsTheClrDoes()
    {
        const int Length = 500;
        int[] keys = [.. Enumerable.Repeat(Length, Length)];
        int fixedKeys = 0, candidate = 0;
        Array.Sort([.. Enumerable.Range(0, Length)], (int a, int b) =>
        {
            if (keys[a] == Length && keys[b] == Length && fixedKeys < 100)
            {
                keys[a == candidate ? a : b] = fixedKeys++;
            }
            candidate = keys[a] == Length ? a : keys[b] == Length ? b : candidate;
            return keys[a] - keys[b];
        });
        CheckSort([.. keys.Select(key => key < Length ? key : Length + random.Next(50))], null);
    }

    [Fact]
    public void SortReportsBadArgumentsAndComparersAsTheClrDoes()
    {
        Assert.Throws<ArgumentException>(() => ArrayStandIns.Sort(new int[40], (_, _) => -1));
        Assert.Throws<InvalidOperationException>(() => ArrayStandIns.Sort(new int[2], (a, b) => a / b));
        Assert.Throws<ArgumentException>(() => SortStandIns.Sort(new int[2].AsSpan(), new int[3].AsSpan()));
        Assert.Throws<ArgumentException>(() => ArrayStandIns.Sort(new int[2], 1, 2, null));
        Assert.Throws<ArgumentOutOfRangeException>(() => ArrayStandIns.Sort(new int[2], -1, 2, null));
        Assert.Throws<ArgumentNullException>(() => ArrayStandIns.Sort<int>(null!));
    }

    [Fact]
    public void SearchesFindWhatTheClrFinds()
    {
        for (int round = 0; round < 3000; round++)
        {
            char[] text = random.GetItems(['a', 'c', 'z'], random.Next(12));
            char[] word = random.GetItems(['a', 'c'], random.Next(4));
            ref char first = ref MemoryMarshal.GetArrayDataReference(text);
            ref char sought = ref MemoryMarshal.GetArrayDataReference(word);
            Assert.Equal(text.IndexOf('c'), SpanHelpersStandIns.IndexOf(ref first, 'c', text.Length));
            Assert.Equal(text.LastIndexOf('c'), SpanHelpersStandIns.LastIndexOf(ref first, 'c', text.Length));
            Assert.Equal(text.IndexOf(word),
                SpanHelpersStandIns.IndexOf(ref first, text.Length, ref sought, word.Length));
            Assert.Equal(
                text.LastIndexOf(word),
                SpanHelpersStandIns.LastIndexOf(ref first, text.Length, ref sought, word.Length));
            Assert.Equal(
                text.SequenceCompareTo(word),
                SpanHelpersStandIns.SequenceCompareTo(ref first, text.Length, ref sought, word.Length));
            Assert.Equal(
                string.CompareOrdinal(new string(text), new string(word)),
                StringStandIns.CompareOrdinal(new string(text), new string(word)));

            int[] sorted = [.. Numbers(20, 15).Order()];
            int start = random.Next(10), length = random.Next(10), value = random.Next(15);
            Assert.Equal(
                Array.BinarySearch(sorted, start, length, value),
                ArrayStandIns.BinarySearch(sorted, start, length, value, null));
        }
    }

    [Fact]
    public void CopiesMayOverlap()
    {
        for (int round = 0; round < 500; round++)
        {
            int[] expected = Numbers(16, 1000), actual = [.. expected];
            int from = random.Next(8), to = random.Next(8), count = random.Next(9);
            Array.Copy(expected, from, expected, to, count);
            BufferStandIns.Memmove(ref actual[to], ref actual[from], (nuint)count);
            Array.Reverse(expected, from, count);
            SpanHelpersStandIns.Reverse(ref actual[from], (nuint)count);
            Assert.Equal(expected, actual);
        }
    }

    [Fact]
    public void DefaultComparersAgreeWithTheFrameworks()
    {
        CheckComparers(float.NaN, 0f, -0f, 1f);
        CheckComparers<int?>(null, -1, 2);
        CheckComparers(Small.Low, Small.High);
        CheckComparers(Large.Low, Large.High);
        CheckComparers(DayOfWeek.Monday, (DayOfWeek)(-5), DayOfWeek.Friday);
        CheckComparers((1, 2.0), (1, 3.0), (0, double.NaN));
        CheckComparers<Version?>(null, new(1, 2), new(1, 3));
    }

    private static void CheckComparers<T>(params T[] values)
    {
        foreach (T x in values)
        {
            Assert.Equal(EqualityComparer<T>.Default.GetHashCode(x!), new DefaultEqualityComparer<T>().GetHashCode(x));
            foreach (T y in values)
            {
                Assert.Equal(EqualityComparer<T>.Default.Equals(x, y), new DefaultEqualityComparer<T>().Equals(x, y));
                Assert.Equal(Comparer<T>.Default.Compare(x, y), new DefaultComparer<T>().Compare(x, y));
            }
        }
    }

    private static void CheckSort<T>(T[] keys, IComparer<T>? comparer)
    {
        int[] expected = [.. Enumerable.Range(0, keys.Length)], actual = [.. expected];
        T[] expectedKeys = [.. keys], actualKeys = [.. keys];
        Array.Sort([.. keys], expected, comparer);
        SortStandIns.Sort(keys.AsSpan(), actual.AsSpan(), comparer);
        Assert.Equal(expected, actual);
        Array.Sort(expectedKeys, comparer);
        SortStandIns.Sort(actualKeys.AsSpan(), comparer);
        Assert.Equal(string.Join(' ', expectedKeys), string.Join(' ', actualKeys));
    }

    private int[] Numbers(int count, int limit) => [.. Enumerable.Range(0, count).Select(_ => random.Next(limit))];
}
