using System.ComponentModel;
using System.Diagnostics.CodeAnalysis;
using System.Runtime.CompilerServices;
using Cil2Spv.Cpu;
using Cil2Spv.Memory;

namespace Cil2Spv.CompilerServices;

/// <summary>
/// What a launcher takes for a <see cref="Span{T}"/> parameter: an array, a span or a <see cref="GpuBuffer{T}"/>.
/// </summary>
[EditorBrowsable(EditorBrowsableState.Never)]
[SuppressMessage("Usage", "CA2225", Justification = "The conversions are the type's whole purpose.")]
public readonly ref struct SpanOrBuffer<T>
{
    private readonly SpanArgument argument;

    private SpanOrBuffer(SpanArgument argument) => this.argument = argument;

    /// <summary>The elements, for a launch on the CPU.</summary>
    public Span<T> OnHost => argument.OnHost<T>();

    /// <summary>Passes a span.</summary>
    public static implicit operator SpanOrBuffer<T>(Span<T> span) => new(SpanArgument.Of<T>(span));

    /// <summary>Passes an array.</summary>
    public static implicit operator SpanOrBuffer<T>(T[]? array) => new Span<T>(array);

    /// <summary>Passes a part of an array.</summary>
    public static implicit operator SpanOrBuffer<T>(ArraySegment<T> segment) => segment.AsSpan();

    /// <summary>Passes a buffer.</summary>
    public static implicit operator SpanOrBuffer<T>(BufferView<T> buffer) => new(new SpanArgument(buffer));
}

/// <summary>
/// What a launcher takes for a <see cref="ReadOnlySpan{T}"/> parameter: an array, a span or a
/// <see cref="GpuBuffer{T}"/>.
/// </summary>
[EditorBrowsable(EditorBrowsableState.Never)]
[SuppressMessage("Usage", "CA2225", Justification = "The conversions are the type's whole purpose.")]
[CollectionBuilder(typeof(ReadOnlySpanOrBuffer), nameof(ReadOnlySpanOrBuffer.Create))]
public readonly ref struct ReadOnlySpanOrBuffer<T>
{
    private readonly SpanArgument argument;

    private ReadOnlySpanOrBuffer(SpanArgument argument) => this.argument = argument;

    /// <summary>The elements, for a launch on the CPU.</summary>
    public ReadOnlySpan<T> OnHost => argument.OnHost<T>();

    /// <summary>Passes a span.</summary>
    public static implicit operator ReadOnlySpanOrBuffer<T>(ReadOnlySpan<T> span) => new(SpanArgument.Of(span));

    /// <summary>Passes a span.</summary>
    public static implicit operator ReadOnlySpanOrBuffer<T>(Span<T> span) => (ReadOnlySpan<T>)span;

    /// <summary>Passes an array.</summary>
    public static implicit operator ReadOnlySpanOrBuffer<T>(T[]? array) => new ReadOnlySpan<T>(array);

    /// <summary>Passes a part of an array.</summary>
    public static implicit operator ReadOnlySpanOrBuffer<T>(ArraySegment<T> segment) => (ReadOnlySpan<T>)segment;

    /// <summary>Passes a buffer.</summary>
    public static implicit operator ReadOnlySpanOrBuffer<T>(BufferView<T> buffer) => new(new SpanArgument(buffer));

    /// <summary>Gives a collection expression its element type.</summary>
    public ReadOnlySpan<T>.Enumerator GetEnumerator() => OnHost.GetEnumerator();
}

/// <summary>Lets a collection expression stand beside buffers among a launcher's arguments.</summary>
[EditorBrowsable(EditorBrowsableState.Never)]
public static class ReadOnlySpanOrBuffer
{
    /// <summary>Passes the elements of a collection expression.</summary>
    public static ReadOnlySpanOrBuffer<T> Create<T>(ReadOnlySpan<T> elements) => elements;
}

/// <summary>What a launcher takes for an array parameter: an array or a whole <see cref="GpuBuffer{T}"/>.</summary>
[EditorBrowsable(EditorBrowsableState.Never)]
[SuppressMessage("Usage", "CA2225", Justification = "The conversions are the type's whole purpose.")]
public readonly struct ArrayOrBuffer<T>
{
    // The only field, so a launch reads it like any other reference.
    private readonly object? value;

    private ArrayOrBuffer(object? value) => this.value = value;

    /// <summary>The array, for a launch on the CPU.</summary>
    public T[] OnHost => (T[])(value is BufferView buffer ? ((CpuStorage)buffer.Storage).Elements : value)!;

    /// <summary>Passes an array.</summary>
    public static implicit operator ArrayOrBuffer<T>(T[]? array) => new(array);

    /// <summary>Passes a buffer.</summary>
    /// <exception cref="ArgumentException">It is a slice.</exception>
    public static implicit operator ArrayOrBuffer<T>(BufferView<T>? buffer) =>
        buffer is null || buffer.Count * Unsafe.SizeOf<T>() == buffer.Storage.Size
            ? new(buffer)
            : throw new ArgumentException(
                "An array parameter takes a whole buffer. To pass a slice, make the parameter a span.",
                nameof(buffer));
}
