using System.Runtime.CompilerServices;
using System.Runtime.ExceptionServices;
using Cil2Spv.Memory;

namespace Cil2Spv.Queries;

/// <summary>Elements in memory: the first ones of an array of any rank or of a buffer.</summary>
/// <param name="Items">The array or buffer.</param>
/// <param name="Count">How many elements.</param>
/// <param name="IsTemporary">Whether disposal frees the buffer.</param>
internal readonly record struct Sequence(object Items, long Count, bool IsTemporary = false) : IDisposable
{
    /// <summary>What asking for an element after the last throws; null if the sequence just ends.</summary>
    public ExceptionDispatchInfo? Failure { get; init; }

    /// <summary>An element, without a bounds check. One module serves arrays and buffers alike.</summary>
    public static ref T At<T>(object items, long position) => ref Unsafe.Add(ref First<T>(items), (nint)position);

    public void Dispose()
    {
        if (IsTemporary)
        {
            (Items as IDisposable)?.Dispose();
        }
    }

    private static unsafe ref T First<T>(object items) =>
        ref Unsafe.As<byte, T>(
            ref items is BufferView buffer ? ref *buffer.HostAddress : ref ClrLayout.FirstElementOf(items));
}
