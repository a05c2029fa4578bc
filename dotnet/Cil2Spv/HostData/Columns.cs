using System.Runtime.CompilerServices;
using Cil2Spv.Kernels;
using Cil2Spv.Memory;

namespace Cil2Spv.HostData;

/// <summary>Copies the fields of one family's objects into columns, and their changes back.</summary>
internal sealed unsafe class Columns
{
    private const int BytesPerObject = 32;

    private readonly Family family;
    private readonly StagedBytes[] staged;
    private readonly List<Column> columns = [];

    public Columns(Family family, StagedBytes[] staged)
    {
        this.family = family;
        this.staged = staged;
        foreach (ObjectShape shape in family.Shapes)
        {
            foreach (ColumnField field in (ColumnField[])[.. shape.PlainColumns, .. shape.ReferenceColumns])
            {
                Column? column = columns.Find(known => known.Field.Buffer == field.Buffer);
                if (column is null)
                {
                    columns.Add(column = new Column(field));
                }

                column.Owners = [.. column.Owners, shape.TypeKey];
            }
        }

        foreach (Column column in columns)
        {
            StagedBytes bytes = staged[column.Field.Buffer];
            long size = (long)family.Count * column.Field.Layout.Size;
            if (column.Field.Layout.HasReferences || column.Owners.Length < family.Shapes.Count)
            {
                bytes.ExtendWithZeros(size);
            }

            bytes.Resize(size);
        }
    }

    /// <summary>Fills the columns without references; the walk has filled the others.</summary>
    public void Gather(bool[] written)
    {
        foreach (Column column in columns)
        {
            if (written[column.Field.Buffer])
            {
                staged[column.Field.Buffer].AllocateSnapshot();
            }
        }

        RunBlocks(columns.Count > 0, GatherBlock);
    }

    public void WriteBack() =>
        RunBlocks(columns.Exists(column => staged[column.Field.Buffer].Snapshot != null), WriteBackBlock);

    /// <summary>
    /// Where a column holds the bytes at <paramref name="start"/>, if they lie in a field that travels; else null.
    /// </summary>
    public byte* Locate(byte* start, long size, out int buffer)
    {
        foreach (Column column in columns)
        {
            int fieldSize = column.Field.Layout.Size;
            for (int number = 0; size <= fieldSize && number < family.Count; number++)
            {
                nint distance = Unsafe.ByteOffset(ref FieldOf(family[number], column.Field.Offset), ref *start);
                if (distance >= 0 && distance + size <= fieldSize && Owns(column, family[number]))
                {
                    buffer = column.Field.Buffer;
                    return staged[buffer].Start + (long)number * fieldSize + distance;
                }
            }
        }

        buffer = -1;
        return null;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static ref byte FieldOf(object instance, int offset) =>
        ref Unsafe.Add(ref ClrLayout.DataOf(instance), offset);

    private static bool Owns(Column column, object instance) =>
        Array.IndexOf(column.Owners, ClrLayout.TypeKeyOf(instance)) >= 0;

    private void RunBlocks(bool needed, Action<int, int> body) =>
        Blocks.Run(needed ? family.Count : 0, (long)family.Count * BytesPerObject, body);

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    private void GatherBlock(int start, int end)
    {
        foreach (Column column in columns)
        {
            StagedBytes bytes = staged[column.Field.Buffer];
            int size = column.Field.Layout.Size,
                offset = column.Field.Offset;
            bool allOwn = column.Owners.Length == family.Shapes.Count;
            byte* target = bytes.Start + (long)start * size;
            for (int number = column.Field.Layout.HasReferences ? end : start; number < end; number++, target += size)
            {
                object instance = family.Next(number);
                if (allOwn || Owns(column, instance))
                {
                    Changes.CopyValue(ref *target, ref FieldOf(instance, offset), size);
                }
            }

            bytes.Remember((long)start * size, (long)(end - start) * size);
        }
    }

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    private void WriteBackBlock(int start, int end)
    {
        foreach (Column column in columns)
        {
            StagedBytes bytes = staged[column.Field.Buffer];
            ValueLayout layout = column.Field.Layout;
            if (bytes.Snapshot == null || layout.IsOnlyReferences)
            {
                continue;
            }

            int size = layout.Size,
                offset = column.Field.Offset;
            bool allOwn = column.Owners.Length == family.Shapes.Count,
                isScalar = layout.StoreSize == size;
            byte* before = bytes.Snapshot + (long)start * size,
                after = bytes.Start + (long)start * size;
            for (int number = start; number < end; number++, before += size, after += size)
            {
                object instance = family.Next(number);
                if (!allOwn && !Owns(column, instance))
                {
                    continue;
                }

                if (isScalar)
                {
                    Changes.MergeScalar(ref FieldOf(instance, offset), before, after, size);
                }
                else
                {
                    Changes.Merge(ref FieldOf(instance, offset), before, after, 1, layout);
                }
            }
        }
    }

    private sealed class Column(ColumnField field)
    {
        public readonly ColumnField Field = field;

        /// <summary>The type keys of the family's members that have the field.</summary>
        public nint[] Owners = [];
    }
}
