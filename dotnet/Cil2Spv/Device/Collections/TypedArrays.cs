using System.Runtime.InteropServices;

namespace Cil2Spv.Device;

/// <summary>
/// Stands in for the methods of <see cref="Array"/> and <see cref="Buffer"/> that take untyped arrays. The compiler
/// takes the type arguments from the arrays' types at the call. An array here may have any rank.
/// </summary>
internal static class TypedArrays
{
    public static void Clear<T>(T[] array) => Elements(array).Clear();

    public static void Clear<T>(T[] array, int index, int length)
    {
        Span<T> elements = Elements(array);
        if (index < 0 || length < 0 || elements.Length - index < length)
        {
            throw new IndexOutOfRangeException();
        }
        elements.Slice(index, length).Clear();
    }

    public static void Copy<T>(T[] source, T[] destination, int length) => Copy(source, 0, destination, 0, length);

    public static void Copy<T>(T[] source, int sourceIndex, T[] destination, int destinationIndex, int length)
    {
        Span<T> from = Elements(source), to = Elements(destination);
        if (source.Rank != destination.Rank)
        {
            throw new RankException("The specified arrays must have the same number of dimensions.");
        }
        Move(from, sourceIndex, to, destinationIndex, length);
    }

    public static void CopyTo<T>(T[] source, T[] destination, int index)
    {
        if (destination is { Rank: not 1 })
        {
            throw new ArgumentException("Only single dimensional arrays are supported for the requested action.");
        }
        Copy(source, 0, destination, index, source.Length);
    }

    /// <summary>Only for arrays of one dimension.</summary>
    public static object Clone<T>(T[] array) => ArrayCopyStandIns.GetSubArray(array, ..);

    public static void BlockCopy<TFrom, TTo>(TFrom[] source, int sourceOffset, TTo[] destination, int offset, int count)
        where TFrom : struct
        where TTo : struct => Move(Bytes(source), sourceOffset, Bytes(destination), offset, count);

    public static int ByteLength<T>(T[] array)
        where T : struct => Bytes(array).Length;

    internal static Span<T> Elements<T>(T[] array)
    {
        ArgumentNullException.ThrowIfNull(array);
        return MemoryMarshal.CreateSpan(ref MemoryMarshal.GetArrayDataReference(array), array.Length);
    }

    internal static Span<T> Part<T>(Span<T> elements, int index, int length)
    {
        ArgumentOutOfRangeException.ThrowIfNegative(index);
        ArgumentOutOfRangeException.ThrowIfNegative(length);
        return elements.Length - index < length
            ? throw new ArgumentException("Offset and length were out of bounds for the array.")
            : elements.Slice(index, length);
    }

    private static Span<byte> Bytes<T>(T[] array)
        where T : struct
    {
        Span<T> elements = Elements(array);
        return typeof(T).IsPrimitive || typeof(T).IsEnum
            ? MemoryMarshal.AsBytes(elements)
            : throw new ArgumentException("Object must be an array of primitives.");
    }

    private static void Move<T>(Span<T> from, int fromIndex, Span<T> to, int toIndex, int length)
    {
        ArgumentOutOfRangeException.ThrowIfNegative(toIndex);
        Part(from, fromIndex, length).CopyTo(Part(to, toIndex, length));
    }
}
