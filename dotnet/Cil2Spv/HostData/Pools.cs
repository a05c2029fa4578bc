using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Cil2Spv.Kernels;
using Cil2Spv.Memory;
using Cil2Spv.Native;

namespace Cil2Spv.HostData;

/// <summary>
/// Copies the numbered arrays and strings into their pools and their changes back, and writes their headers.
/// </summary>
internal sealed unsafe class Pools(GraphPlan plan, Family sequences, List<long> offsets, StagedBytes[] staged)
{
    private long totalSize;

    /// <summary>Allocates the pools, so that <see cref="Locate"/> can point into them.</summary>
    public void Allocate()
    {
        foreach (ObjectShape shape in sequences.Shapes)
        {
            if (shape.Pool >= 0)
            {
                staged[shape.Pool].Resize(staged[shape.Pool].Size);
                totalSize += staged[shape.Pool].Size;
            }
        }
    }

    /// <summary>Fills the pools without references; the walk has filled the others.</summary>
    public void Gather(bool[] written)
    {
        foreach (ObjectShape shape in sequences.Shapes)
        {
            if (shape.Pool >= 0 && written[shape.Pool] && staged[shape.Pool].Snapshot == null)
            {
                staged[shape.Pool].AllocateSnapshot();
            }
        }

        Blocks.Run(sequences.Count, totalSize, GatherBlock);
    }

    public void WriteHeaders(StagedBytes bytes, BoundLaunch bound)
    {
        bytes.ExtendWithZeros((long)sequences.Count * sizeof(ArrayHeader));
        for (int number = 0; number < sequences.Count; number++)
        {
            object sequence = sequences[number];
            ArrayHeader* header = (ArrayHeader*)bytes.Start + number;
            header->Start = (ulong)offsets[number];
            header->Length = (ulong)PathValue.LengthOf(sequence);
            header->Rank = 1;
            header->Dimensions[0] = (int)header->Length;
            if (sequence is BufferView buffer && bound.Plan.HasDevicePool)
            {
                header->Start = bound.AddAddressedBuffer(buffer, ShapeOf(sequence).Element!.Size);
            }
            else if (sequence is Array array)
            {
                bound.Plan.ThrowIfNotZeroBased(array);
                header->Rank = array.Rank;
                for (int dimension = 0; dimension < Math.Min(array.Rank, ArrayHeader.MaxRank); dimension++)
                {
                    header->Dimensions[dimension] = array.GetLength(dimension);
                }
            }
        }
    }

    public void WriteBack() => Blocks.Run(sequences.Count, totalSize, WriteBackBlock);

    /// <summary>
    /// Where a pool holds the pinned bytes at <paramref name="start"/>, if they lie in one of its arrays; else null.
    /// </summary>
    public byte* Locate(byte* start, out int buffer)
    {
        for (int number = 0; number < sequences.Count; number++)
        {
            object sequence = sequences[number];
            ObjectShape shape = ShapeOf(sequence);
            nint distance = shape.Pool < 0 ? -1 : Unsafe.ByteOffset(ref ClrLayout.FirstElementOf(sequence), ref *start);
            if (distance >= 0 && distance < PathValue.ExtentOf(sequence) * shape.Element!.Size)
            {
                buffer = shape.Pool;
                return staged[buffer].Start + offsets[number] + distance;
            }
        }

        buffer = -1;
        return null;
    }

    private ObjectShape ShapeOf(object sequence) =>
        sequences.Shapes.Count == 1 ? sequences.Shapes[0] : plan.ShapeOf(sequence);

    private void GatherBlock(int start, int end)
    {
        for (int number = start; number < end; number++)
        {
            object sequence = sequences[number];
            ObjectShape shape = ShapeOf(sequence);
            if (shape.Pool < 0)
            {
                continue;
            }

            long size = PathValue.ExtentOf(sequence) * shape.Element!.Size;
            if (!shape.Element.HasReferences)
            {
                fixed (byte* first = &ClrLayout.FirstElementOf(sequence))
                {
                    NativeMemory.Copy(first, staged[shape.Pool].Start + offsets[number], (nuint)size);
                }
            }

            staged[shape.Pool].Remember(offsets[number], size);
        }
    }

    private void WriteBackBlock(int start, int end)
    {
        for (int number = start; number < end; number++)
        {
            object sequence = sequences[number];
            ObjectShape shape = ShapeOf(sequence);
            if (
                shape.Pool >= 0
                && staged[shape.Pool].Snapshot != null
                && sequence is Array array
                && !shape.Element!.IsOnlyReferences)
            {
                StagedBytes pool = staged[shape.Pool];
                Changes.Merge(
                    ref ClrLayout.FirstElementOf(array),
                    pool.Snapshot + offsets[number],
                    pool.Start + offsets[number],
                    array.LongLength,
                    shape.Element);
            }
        }
    }
}
