using System.Runtime.CompilerServices;

namespace Cil2Spv.Device;

/// <summary>
/// Strings that a kernel builds. Such a string has no characters: it is a tree of calls to <see cref="Node"/> and
/// <see cref="Of"/>, which cost nothing until <see cref="Store"/> puts the tree into the output for the host to format.
/// Its loops start with a test of the length alone, so that a short constant length removes them early.
/// The members that throw here are the compiler's, in frontend-cil/import/text.c.
/// </summary>
internal static class Text
{
    public static string Node(Piece kind, string? first, string? second, long bits) =>
        throw new NotSupportedException();

    /// <summary>Stands for null, a string or a boxed value, not yet formatted.</summary>
    public static string Of(object? value) => throw new NotSupportedException();

    /// <summary>Returns the number of the text's piece.</summary>
    public static uint Store(string? text) => throw new NotSupportedException();

    /// <summary>
    /// Likewise for the user's file and line that led to the call, encoded as in <see cref="NameOf"/>.
    /// </summary>
    /// <param name="room">Any value: the compiler needs an operand to replace.</param>
    public static uint StorePlace(uint room = 0) => throw new NotSupportedException();

    /// <summary>A string itself, or the <see cref="Value"/> of a box; null for an object of the host.</summary>
    public static string? Describe(object value) => throw new NotSupportedException();

    /// <summary>The type's assembly-qualified name, with a character for each byte of its UTF-8.</summary>
    public static string NameOf<T>() => throw new NotSupportedException();

    public static string Concatenate(string? first, string? second) => Node(Piece.Concatenation, first, second, 0);

    /// <summary>What the value's ToString() gives.</summary>
    public static string Plain(object? value) => Concatenate(Of(value), null);

    public static string Formatted(object? value, string? format) => Node(Piece.Formatted, Of(value), format, 0);

    /// <summary>Adds a hole of an interpolated string.</summary>
    public static void Append<T>(ref string? text, T value, int alignment, string? format) =>
        text = Concatenate(text, Node(Piece.Formatted, Item(value), format, alignment));

    public static string Composite<T>(string format, ReadOnlySpan<T> arguments)
    {
        ArgumentNullException.ThrowIfNull(format);
        return Node(Piece.Composite, format, Chain(Piece.Arguments, arguments), 0);
    }

    public static string Concatenate<T>(ReadOnlySpan<T> items) => Concatenate(Chain(Piece.Concatenation, items), null);

    public static string Characters(ReadOnlySpan<char> characters)
    {
        string? text = characters.IsEmpty ? null : Node(Piece.Char, null, null, characters[0]);
        for (int index = 1; characters.Length > 1 && index < characters.Length; index++)
        {
            text = Concatenate(text, Node(Piece.Char, null, null, characters[index]));
        }

        return Concatenate(text, null);
    }

    /// <summary>Of a value that holds no references.</summary>
    public static string Value<T>(ref T value)
    {
        var padded = new Padded<T> { Value = value };
        ref byte bytes = ref Unsafe.As<T, byte>(ref padded.Value);
        Piece kind =
            typeof(T) == typeof(bool) ? Piece.Boolean
            : typeof(T) == typeof(char) ? Piece.Char
            : typeof(T) == typeof(int) ? Piece.Int32
            : typeof(T) == typeof(uint) ? Piece.UInt32
            : typeof(T) == typeof(long) ? Piece.Int64
            : typeof(T) == typeof(ulong) ? Piece.UInt64
            : typeof(T) == typeof(float) ? Piece.Single
            : typeof(T) == typeof(double) ? Piece.Double
            : Piece.Struct;
        string? rest = null;
        for (int offset = (Unsafe.SizeOf<T>() - 1) & -8; Unsafe.SizeOf<T>() > 8 && offset > 0; offset -= 8)
        {
            rest = Node(Piece.Bits, null, rest, Unsafe.ReadUnaligned<long>(ref Unsafe.Add(ref bytes, offset)));
        }

        string? name = kind == Piece.Struct ? Node(Piece.Utf8, NameOf<T>(), null, 0) : null;
        return Node(kind, name, rest, Unsafe.ReadUnaligned<long>(ref bytes));
    }

    private static string? Item<T>(T value) =>
        typeof(T) == typeof(string) ? Unsafe.As<T, string?>(ref value) : Of(value);

    // C# passes long lists in arrays, which a built string can pass through only at constant indices.
    private static string? Chain<T>(Piece kind, ReadOnlySpan<T> items)
    {
        string? chain = null;
        ChainSixteen(ref chain, kind, items, 0);
        ChainSixteen(ref chain, kind, items, 16);
        ChainSixteen(ref chain, kind, items, 32);
        ChainSixteen(ref chain, kind, items, 48);
        for (int index = 64; items.Length > 64 && index < items.Length; index++)
        {
            ChainOne(ref chain, kind, items, index);
        }

        return chain;
    }

    private static void ChainSixteen<T>(ref string? chain, Piece kind, ReadOnlySpan<T> items, int start)
    {
        ChainFour(ref chain, kind, items, start);
        ChainFour(ref chain, kind, items, start + 4);
        ChainFour(ref chain, kind, items, start + 8);
        ChainFour(ref chain, kind, items, start + 12);
    }

    private static void ChainFour<T>(ref string? chain, Piece kind, ReadOnlySpan<T> items, int start)
    {
        ChainOne(ref chain, kind, items, start);
        ChainOne(ref chain, kind, items, start + 1);
        ChainOne(ref chain, kind, items, start + 2);
        ChainOne(ref chain, kind, items, start + 3);
    }

    private static void ChainOne<T>(ref string? chain, Piece kind, ReadOnlySpan<T> items, int index)
    {
        if (index < items.Length)
        {
            chain = Node(kind, chain, Item(items[index]), 0);
        }
    }

    // Whole words can be read from the value.
    private struct Padded<T>
    {
        public T Value;
        public InlineArray8<byte> Padding { get; set; }
    }
}
