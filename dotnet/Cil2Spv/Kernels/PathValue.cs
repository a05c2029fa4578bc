using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Cil2Spv.Memory;

namespace Cil2Spv.Kernels;

/// <summary>What one path leads to in one launch. The default stands for a path below a null reference.</summary>
internal unsafe struct PathValue
{
    /// <summary>
    /// The reference at the path; for any other value, the object that holds it, or null if the stack does.
    /// </summary>
    public object? Object;

    /// <summary>A value's distance from the start of its holder's data, or its address on the stack.</summary>
    public nint Offset;

    /// <summary>Null for a reference, and where the path leads nowhere.</summary>
    public Slot? Slot;

    public readonly ref byte Bytes =>
        ref Object is null ? ref *(byte*)Offset : ref Unsafe.Add(ref ClrLayout.DataOf(Object), Offset);

    public readonly object? Reference => Slot is null ? Object : null;

    public readonly bool IsSpan => Slot is { Kind: SlotKind.Span or SlotKind.SpanArgument };

    public readonly BufferView? Buffer =>
        Slot is { Kind: SlotKind.SpanArgument } ? AsArgument.Buffer : Reference as BufferView;

    /// <summary>The number of elements of an array, a string, a buffer or a span.</summary>
    public readonly long Length =>
        Slot?.Kind switch
        {
            SlotKind.SpanArgument => AsArgument.Length,
            SlotKind.Span => AsSpan.Length,
            _ => LengthOf(Reference),
        };

    /// <summary>The first element of an array, a string or a span in host memory.</summary>
    public readonly ref byte FirstElement
    {
        get
        {
            if (Slot is null)
            {
                return ref ClrLayout.FirstElementOf(Object!);
            }

            return ref Slot.Kind == SlotKind.Span ? ref MemoryMarshal.GetReference(AsSpan) : ref AsArgument.First;
        }
    }

    private readonly SpanArgument AsArgument => Unsafe.AsRef<SpanArgument>((void*)Offset);

    // Spans of all types share one layout.
    private readonly Span<byte> AsSpan => Unsafe.AsRef<Span<byte>>((void*)Offset);

    /// <summary>The elements that travel: a string takes along the zero that a pointer finds after it.</summary>
    public static long ExtentOf(object? sequence) => sequence is string text ? text.Length + 1 : LengthOf(sequence);

    public static long LengthOf(object? sequence) =>
        sequence switch
        {
            BufferView buffer => buffer.Count,
            string text => text.Length,
            Array array => array.LongLength,
            _ => 0,
        };

    /// <summary>
    /// Reads <paramref name="slot"/> of the container that starts at <paramref name="offset"/> in
    /// <paramref name="holder"/>.
    /// </summary>
    public static PathValue At(object? holder, nint offset, Slot slot)
    {
        var value = new PathValue
        {
            Object = holder,
            Offset = offset + slot.Offset,
            Slot = slot,
        };
        return slot.Kind == SlotKind.Reference
            ? new PathValue { Object = ClrLayout.ReferenceAt(ref value.Bytes) }
            : value;
    }
}
