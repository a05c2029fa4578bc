using System.Buffers;
using System.Runtime.InteropServices;

namespace Cil2Spv.HostData;

/// <summary>
/// Aligned memory for the length of one launch. Large blocks are pooled, because the first touch of fresh pages costs
/// more than copying into them. The pool gives back what stays unused.
/// </summary>
internal readonly unsafe struct Scratch : IDisposable
{
    private const int Alignment = 64;
    private const long SmallestPooled = 1 << 16, LargestPooled = 1 << 28;

    private readonly GCHandle pooled;

    public Scratch(long size)
    {
        if (size is < SmallestPooled or > LargestPooled)
        {
            Start = (byte*)NativeMemory.AlignedAlloc((nuint)size, Alignment);
            return;
        }

        pooled = GCHandle.Alloc(ArrayPool<byte>.Shared.Rent((int)size + Alignment), GCHandleType.Pinned);
        Start = (byte*)((pooled.AddrOfPinnedObject() + Alignment - 1) & -Alignment);
    }

    /// <summary>The bytes are undefined at first.</summary>
    public byte* Start { get; }

    public void Dispose()
    {
        if (!pooled.IsAllocated)
        {
            NativeMemory.AlignedFree(Start);
            return;
        }

        ArrayPool<byte>.Shared.Return((byte[])pooled.Target!);
        pooled.Free();
    }
}
