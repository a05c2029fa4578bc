namespace Cil2Spv.Device;

/// <summary>
/// The first word of a piece of a device's output. docs/module-format.md gives the words that follow.
/// </summary>
internal enum Piece : uint
{
    End,
    Characters,
    Write,
    WriteLine,
    Concatenation,
    Formatted,
    Composite,
    Arguments,
    Bits,
    Struct,
    Utf8,
    Boolean,
    Char,
    Int32,
    UInt32,
    Int64,
    UInt64,
    Single,
    Double,
}

/// <summary>
/// Positions and sizes in a c2s_output, in words. A piece's number is its position, and 0 stands for null.
/// </summary>
internal static class OutputLayout
{
    public const int Used = 0, Capacity = 1, Lost = 2, FirstPiece = 4;
    public const int NodeSize = 5, PrintSize = 10;

    public static uint SizeOfCharacters(uint length) => 2 + ((length + 1) / 2);
}
