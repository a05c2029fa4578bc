using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Cil2Spv.Device;

/// <summary>Clears element by element, so that the compiler knows each store's size and alignment.</summary>
[Replaces("System.Span`1")]
internal static class SpanStandIns<T>
{
    public static void Clear(ref Span<T> span) => span.Fill(default!);
}

/// <summary>Every copy of spans ends here.</summary>
[Replaces("System.Buffer")]
internal static class BufferStandIns
{
    public static void Memmove<T>(ref T destination, ref T source, nuint count)
    {
        // Only a destination that starts within the source must be filled from its end.
        bool backwards = (nuint)Unsafe.ByteOffset(ref source, ref destination) < count * (nuint)Unsafe.SizeOf<T>();
        for (nuint done = 0; done < count; done++)
        {
            nuint index = backwards ? count - 1 - done : done;
            Unsafe.Add(ref destination, index) = Unsafe.Add(ref source, index);
        }
    }
}

/// <summary>
/// Plain loops for the framework's span routines, which end in native code, treat elements as wider words or are
/// unrolled. No type is bitwise equatable in a kernel, so the public methods reach the generic routines.
/// </summary>
[Replaces("System.SpanHelpers")]
internal static class SpanHelpersStandIns
{
    public static void Fill<T>(ref T first, nuint count, T value)
    {
        for (nuint i = 0; i < count; i++)
        {
            Unsafe.Add(ref first, i) = value;
        }
    }

    public static void Reverse<T>(ref T first, nuint count)
    {
        for (nuint i = 0; i < count / 2; i++)
        {
            ref T left = ref Unsafe.Add(ref first, i), right = ref Unsafe.Add(ref first, count - 1 - i);
            (left, right) = (right, left);
        }
    }

    public static int IndexOf<T>(ref T first, T value, int length)
        where T : IEquatable<T>?
    {
        for (int i = 0; i < length; i++)
        {
            if (AreEqual(value, Unsafe.Add(ref first, i)))
            {
                return i;
            }
        }
        return -1;
    }

    public static int LastIndexOf<T>(ref T first, T value, int length)
        where T : IEquatable<T>?
    {
        int i = length - 1;
        while (i >= 0 && !AreEqual(value, Unsafe.Add(ref first, i)))
        {
            i--;
        }
        return i;
    }

    public static bool Contains<T>(ref T first, T value, int length)
        where T : IEquatable<T>? => IndexOf(ref first, value, length) >= 0;

    public static bool SequenceEqual<T>(ref T first, ref T second, int length)
        where T : IEquatable<T>?
    {
        int i = 0;
        while (i < length && AreEqual(Unsafe.Add(ref first, i), Unsafe.Add(ref second, i)))
        {
            i++;
        }
        return i == length;
    }

    public static int IndexOf<T>(ref T first, int length, ref T value, int valueLength)
        where T : IEquatable<T>?
    {
        for (int i = 0; i <= length - valueLength; i++)
        {
            if (SequenceEqual(ref Unsafe.Add(ref first, i), ref value, valueLength))
            {
                return i;
            }
        }
        return -1;
    }

    public static int LastIndexOf<T>(ref T first, int length, ref T value, int valueLength)
        where T : IEquatable<T>?
    {
        int i = length - valueLength;
        while (i >= 0 && !SequenceEqual(ref Unsafe.Add(ref first, i), ref value, valueLength))
        {
            i--;
        }
        return Math.Max(i, -1);
    }

    // The rest are called directly by strings, Buffer.MemoryCopy and SequenceCompareTo.
    public static void Memmove(ref byte destination, ref byte source, nuint count) =>
        BufferStandIns.Memmove(ref destination, ref source, count);

    public static void ClearWithoutReferences(ref byte first, nuint count) => Fill(ref first, count, default);

    public static bool SequenceEqual(ref byte first, ref byte second, nuint length) =>
        SequenceEqual<byte>(ref first, ref second, (int)length);

    public static int IndexOf(ref char first, int length, ref char value, int valueLength) =>
        IndexOf<char>(ref first, length, ref value, valueLength);

    public static int LastIndexOf(ref char first, int length, ref char value, int valueLength) =>
        LastIndexOf<char>(ref first, length, ref value, valueLength);

    public static int IndexOfChar(ref char first, char value, int length) => IndexOf(ref first, value, length);

    public static bool ContainsValueType<T>(ref T first, T value, int length)
        where T : IEquatable<T> => Contains(ref first, value, length);

    public static int LastIndexOfValueType<T>(ref T first, T value, int length)
        where T : IEquatable<T> => LastIndexOf(ref first, value, length);

    public static int SequenceCompareTo(ref byte first, int firstLength, ref byte second, int secondLength) =>
        FirstDifference(MemoryMarshal.CreateSpan(ref first, firstLength),
            MemoryMarshal.CreateSpan(ref second, secondLength));

    public static int SequenceCompareTo(ref char first, int firstLength, ref char second, int secondLength) =>
        FirstDifference(MemoryMarshal.CreateSpan(ref first, firstLength),
            MemoryMarshal.CreateSpan(ref second, secondLength));

    private static bool AreEqual<T>(T a, T b)
        where T : IEquatable<T>? => a is null ? b is null : a.Equals(b);

    private static int FirstDifference<T>(Span<T> a, Span<T> b)
        where T : IBinaryInteger<T>
    {
        for (int i = 0; i < a.Length && i < b.Length; i++)
        {
            if (a[i] != b[i])
            {
                return a[i].CompareTo(b[i]);
            }
        }
        return a.Length - b.Length;
    }
}

/// <summary>The ordinal methods of strings that do not reach the span routines.</summary>
[Replaces("System.String")]
internal static class StringStandIns
{
    public static int LastIndexOf(string text, string value, StringComparison comparison) =>
        comparison == StringComparison.Ordinal
            ? text.AsSpan().LastIndexOf(value ?? throw new ArgumentNullException(nameof(value)))
            : text.LastIndexOf(value, text.Length - 1, text.Length, comparison);

    // The CLR reads two characters at a time, so a terminating zero may show in the size of the result.
    public static int CompareOrdinal(string? a, string? b)
    {
        if (a is null || b is null)
        {
            return (a is null ? 0 : 1) - (b is null ? 0 : 1);
        }
        int shorter = Math.Min(a.Length, b.Length);
        int order = a.AsSpan(0, shorter).SequenceCompareTo(b.AsSpan(0, shorter));
        if (order == 0 && (shorter == 0 || int.IsOddInteger(shorter)))
        {
            order = (a.Length > shorter ? a[shorter] : 0) - (b.Length > shorter ? b[shorter] : 0);
        }
        return order != 0 ? order : a.Length - b.Length;
    }
}
