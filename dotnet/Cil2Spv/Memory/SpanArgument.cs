using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Cil2Spv.Memory;

/// <summary>
/// Host memory or a buffer. It is the only field of what launchers take for spans, so a launch reads them all alike.
/// </summary>
internal readonly ref struct SpanArgument
{
    public readonly ref byte First;
    public readonly long Length;
    public readonly BufferView? Buffer;

    public SpanArgument(ref byte first, long length)
    {
        First = ref first;
        Length = length;
    }

    public SpanArgument(BufferView buffer)
    {
        ArgumentNullException.ThrowIfNull(buffer);
        Buffer = buffer;
        Length = buffer.Count;
    }

    public static SpanArgument Of<T>(ReadOnlySpan<T> span) =>
        new(ref Unsafe.As<T, byte>(ref MemoryMarshal.GetReference(span)), span.Length);

    public unsafe Span<T> OnHost<T>() =>
        MemoryMarshal.CreateSpan(
            ref Unsafe.As<byte, T>(ref Buffer is null ? ref First : ref *Buffer.HostAddress),
            checked((int)Length));
}
