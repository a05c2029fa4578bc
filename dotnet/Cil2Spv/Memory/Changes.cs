using System.Runtime.CompilerServices;
using System.Runtime.Intrinsics;

namespace Cil2Spv.Memory;

/// <summary>
/// Writes to the host what a kernel changed in a copy, and nothing else: other threads may be using the rest.
/// </summary>
internal static unsafe class Changes
{
    /// <summary>Merges <paramref name="count"/> values. References are never written.</summary>
    public static void Merge(ref byte host, byte* before, byte* after, long count, ValueLayout layout)
    {
        long size = count * layout.Size;
        for (long start = 0; layout.HasReferences && start < size; start += layout.Size)
        {
            foreach (int offset in layout.ReferenceOffsets)
            {
                *(long*)(after + start + offset) = *(long*)(before + start + offset);
            }
        }

        int step = layout.StoreSize;
        for (long start = 0; start < size; start += Vector128<byte>.Count)
        {
            long end = Math.Min(size, start + Vector128<byte>.Count);
            if (end - start == Vector128<byte>.Count && Vector128.Load(before + start) == Vector128.Load(after + start))
            {
                continue;
            }

            for (long offset = start; offset < end; offset += step)
            {
                MergeScalar(ref Unsafe.Add(ref host, (nint)offset), before + offset, after + offset, step);
            }
        }
    }

    /// <summary>Merges one value of 1, 2, 4 or 8 bytes.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static void MergeScalar(ref byte host, byte* before, byte* after, int size)
    {
        if (
            size == 4 ? *(int*)before != *(int*)after
            : size == 8 ? *(long*)before != *(long*)after
            : size == 1 ? *before != *after
            : *(short*)before != *(short*)after)
        {
            CopyValue(ref host, ref *after, size);
        }
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static void CopyValue(ref byte target, ref byte source, int size)
    {
        if (size == 4)
        {
            Unsafe.WriteUnaligned(ref target, Unsafe.ReadUnaligned<int>(ref source));
        }
        else if (size == 8)
        {
            Unsafe.WriteUnaligned(ref target, Unsafe.ReadUnaligned<long>(ref source));
        }
        else if (size == 1)
        {
            target = source;
        }
        else
        {
            Unsafe.CopyBlockUnaligned(ref target, ref source, (uint)size);
        }
    }
}
