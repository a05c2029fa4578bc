using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Cil2Spv.Kernels;
using Cil2Spv.Memory;

namespace Cil2Spv.HostData;

/// <summary>
/// Finds and numbers the objects that a launch can reach, breadth first. It follows only the references that travel,
/// and writes each into its column or pool, as the device sees it, on the way.
/// </summary>
internal sealed unsafe class ObjectWalk(GraphPlan plan, StagedBytes[] staged, bool byAddress) : IDisposable
{
    private const int PoolAlignment = 16;
    private const int CacheSize = 16;
    private const int RunLength = 1024;

    private readonly Dictionary<Type, Family> familiesByRoot = [];
    private readonly Dictionary<ObjectShape, Kind> kinds = [];
    private readonly Kind?[] recentKinds = new Kind[CacheSize];

    public List<Family> Families { get; } = [];

    /// <summary>The arrays, strings and buffers.</summary>
    public Family? Sequences => familiesByRoot.GetValueOrDefault(typeof(Array));

    /// <summary>Where each of <see cref="Sequences"/> starts in its pool.</summary>
    public List<long> PoolOffsets { get; } = [];

    /// <summary>Numbers an object, and returns the device's reference to it.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public long Reference(object? instance, int expectedMore = 0)
    {
        if (instance is null)
        {
            return 0;
        }

        Kind kind = KindOf(instance);
        return kind.ReferenceBits | (uint)kind.Family.NumberOf(instance, expectedMore);
    }

    /// <summary>Copies values that hold references, putting the device's references in their places.</summary>
    public void Translate(ref byte source, byte* target, long count, ValueLayout layout)
    {
        long done = 0;
        for (; layout.Size == sizeof(long) && layout.HasReferences && count - done >= RunLength; done += RunLength)
        {
            ref object? first = ref Unsafe.Add(ref Unsafe.As<byte, object?>(ref source), (nint)done);
            TranslateRun(MemoryMarshal.CreateSpan(ref first, RunLength), (long*)target + done, (int)(count - done));
        }

        nint offset = (nint)(done * layout.Size);
        TranslateEach(ref Unsafe.Add(ref source, offset), target + offset, count - done, layout);
    }

    /// <summary>Stores in the host's values the references that the device has changed in their copy.</summary>
    public void TranslateBack(ref byte host, byte* before, byte* after, long count, ValueLayout layout)
    {
        Dictionary<long, Family> families = kinds.Values.ToDictionary(kind => kind.ReferenceBits, kind => kind.Family);
        for (long start = 0; start < count * layout.Size; start += layout.Size)
        {
            foreach (int offset in layout.ReferenceOffsets)
            {
                long reference = *(long*)(after + start + offset);
                if (reference != *(long*)(before + start + offset))
                {
                    Unsafe.As<byte, object?>(ref Unsafe.Add(ref host, (nint)(start + offset))) =
                        reference == 0 ? null : families[reference >> 32 << 32][(int)reference];
                }
            }
        }
    }

    /// <summary>Follows references until no new object turns up.</summary>
    public void Finish()
    {
        for (bool grew = true; grew;)
        {
            grew = false;
            for (int index = 0; index < Families.Count; index++)
            {
                Family family = Families[index];
                grew |= family.Visited < family.Count;
                if (family.Root == typeof(Array))
                {
                    VisitSequences(family);
                }
                else if (family.Shapes.Exists(shape => shape.ReferenceColumns.Length > 0))
                {
                    VisitObjects(family);
                }
                else
                {
                    family.Visited = family.Count;
                }
            }
        }
    }

    public void Dispose() => Families.ForEach(family => family.Dispose());

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    private void TranslateRun(Span<object?> objects, long* target, int expectedMore)
    {
        int index = 0;
        if (objects[0] is { } first)
        {
            Kind kind = KindOf(first);
            long reference = kind.ReferenceBits | (uint)kind.Family.Count;
            for (int added = kind.Family.AddRun(objects, kind.TypeKey); index < added; index++)
            {
                target[index] = reference + index;
            }
        }

        for (; index < objects.Length; index++)
        {
            int later = Math.Min(index + ClrLayout.PrefetchDistance, objects.Length - 1);
            ClrLayout.Prefetch(ref Unsafe.As<object?, byte>(ref objects[later]));
            target[index] = Reference(objects[index], expectedMore - index);
        }
    }

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    private void TranslateEach(ref byte source, byte* target, long count, ValueLayout layout)
    {
        int size = layout.Size;
        int[] offsets = layout.ReferenceOffsets;
        bool hasValues = !layout.IsOnlyReferences;
        for (long index = 0; index < count; index++, target += size)
        {
            ref byte value = ref Unsafe.Add(ref source, (nint)(index * size));
            if (hasValues)
            {
                Unsafe.CopyBlockUnaligned(ref *target, ref value, (uint)size);
            }

            nint ahead = index + ClrLayout.PrefetchDistance < count ? ClrLayout.PrefetchDistance * size : 0;
            foreach (int offset in offsets)
            {
                ClrLayout.Prefetch(ref Unsafe.Add(ref value, ahead + offset));
                *(long*)(target + offset) = Reference(
                    ClrLayout.ReferenceAt(ref Unsafe.Add(ref value, offset)),
                    (int)(count - index));
            }
        }
    }

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    private void VisitObjects(Family family)
    {
        for (; family.Visited < family.Count; family.Visited++)
        {
            object instance = family[family.Visited];
            foreach (ColumnField column in KindOf(instance).Shape.ReferenceColumns)
            {
                StagedBytes bytes = staged[column.Buffer];
                long offset = (long)family.Visited * column.Layout.Size;
                bytes.ExtendWithZeros(offset);
                bytes.Resize(offset + column.Layout.Size);
                TranslateEach(
                    ref Unsafe.Add(ref ClrLayout.DataOf(instance), column.Offset),
                    bytes.Start + offset,
                    1,
                    column.Layout);
            }
        }
    }

    private void VisitSequences(Family family)
    {
        for (; family.Visited < family.Count; family.Visited++)
        {
            object sequence = family[family.Visited];
            ObjectShape shape = KindOf(sequence).Shape;
            if (shape.Pool < 0)
            {
                PoolOffsets.Add(0);
                continue;
            }

            StagedBytes pool = staged[shape.Pool];
            long offset = (pool.Size + PoolAlignment - 1) & -PoolAlignment,
                length = PathValue.ExtentOf(sequence);
            PoolOffsets.Add(offset);
            if (shape.Element!.HasReferences)
            {
                pool.Resize(offset + length * shape.Element.Size);
                Translate(ref ClrLayout.FirstElementOf(sequence), pool.Start + offset, length, shape.Element);
            }
            else
            {
                pool.Promise(offset + length * shape.Element.Size);
            }
        }
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private Kind KindOf(object instance)
    {
        nint key = ClrLayout.TypeKeyOf(instance);
        ref Kind? recent = ref recentKinds[(int)((ulong)key * 0x9E3779B97F4A7C15 >> 60)];
        return recent is not null && recent.TypeKey == key ? recent : recent = Meet(instance);
    }

    private Kind Meet(object instance)
    {
        ObjectShape shape = plan.ShapeOf(instance);
        if (kinds.TryGetValue(shape, out Kind? known))
        {
            return known;
        }

        if (!familiesByRoot.TryGetValue(shape.Family, out Family? family))
        {
            familiesByRoot.Add(shape.Family, family = new Family(shape.Family, byAddress));
            Families.Add(family);
        }

        family.Shapes.Add(shape);
        return kinds[shape] = new Kind(shape, family);
    }

    private sealed class Kind(ObjectShape shape, Family family)
    {
        public readonly nint TypeKey = shape.TypeKey;
        public readonly long ReferenceBits = shape.ReferenceBits;
        public readonly ObjectShape Shape = shape;
        public readonly Family Family = family;
    }
}
