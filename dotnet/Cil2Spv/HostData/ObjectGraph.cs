using System.Runtime.CompilerServices;
using Cil2Spv.Kernels;
using Cil2Spv.Memory;
using Cil2Spv.Native;

namespace Cil2Spv.HostData;

/// <summary>
/// The data of a launch that the runtime cannot take where it lies: objects in columns, numbered arrays in pools,
/// elements that hold references, and written statics. It is copied for the launch, and changes are merged back.
/// </summary>
internal sealed unsafe class ObjectGraph : IDisposable
{
    private const int WalksByAddress = 2;

    private readonly BoundLaunch bound;
    private readonly NativeInterface* description;
    private readonly GraphPlan plan;
    private readonly StagedBytes[] staged;
    private readonly bool[] written;
    private readonly List<Region> regions = [];
    private readonly List<Columns> columns = [];
    private ObjectWalk? walk;
    private Pools? pools;

    private ObjectGraph(BoundLaunch bound)
    {
        this.bound = bound;
        description = bound.Plan.Interface;
        plan = bound.Plan.Graph;
        written = (bool[])plan.Written.Clone();
        staged = new StagedBytes[description->BufferCount];
        for (int index = 0; index < staged.Length; index++)
        {
            staged[index] = new StagedBytes();
        }
    }

    /// <summary>Completes the spans and the arguments of a launch whose elements at fixed paths are pinned.</summary>
    public static ObjectGraph Gather(BoundLaunch bound)
    {
        var graph = new ObjectGraph(bound);
        try
        {
            graph.FindRegions();
            graph.Number();
            graph.Fill();
            return graph;
        }
        catch
        {
            graph.Dispose();
            throw;
        }
    }

    public void WriteBack()
    {
        columns.ForEach(family => family.WriteBack());
        pools?.WriteBack();
        regions.ForEach(WriteBack);
        for (int index = 0; index < staged.Length; index++)
        {
            if (description->Buffers[index].Kind == NativeBufferKind.Variable && staged[index].Snapshot != null)
            {
                System.Reflection.FieldInfo field = bound.Plan.Paths[description->Buffers[index].Path].StaticField;
                StaticValues.WriteChanges(
                    field,
                    staged[index].Snapshot,
                    staged[index].Start,
                    ClrLayout.Of(field.FieldType));
            }
        }
    }

    public void Dispose()
    {
        walk?.Dispose();
        Array.ForEach(staged, bytes => bytes.Dispose());
    }

    private void WriteBack(Region region)
    {
        StagedBytes bytes = staged[region.Buffer];
        if (bytes.Snapshot == null)
        {
            return;
        }

        ref byte host = ref region.Start[region.UsedOffset];
        byte* before = bytes.Snapshot + region.UsedOffset, after = bytes.Start + region.UsedOffset;

        // Only the library's own kernels store references, as the elements of a query.
        if (bound.Launch.Kernel.Info.Module == typeof(ObjectGraph).Module)
        {
            walk!.TranslateBack(ref host, before, after, region.UsedCount, region.Element);
        }

        Changes.Merge(ref host, before, after, region.UsedCount, region.Element);
    }

    private bool HasHostElements(int buffer) =>
        description->Buffers[buffer].Kind == NativeBufferKind.Elements
        && bound.SpanOf(buffer).Host != null
        && bound.SpanOf(buffer).Size > 0;

    // Overlapping elements that hold references share one copy, so that they stay aliases.
    private void FindRegions()
    {
        List<Region> found = [];
        for (int index = 0; index < staged.Length; index++)
        {
            if (
                HasHostElements(index)
                && bound.Plan.ElementsOf(index, bound.ValueAt(description->Buffers[index].Path))
                    is { HasReferences: true } element)
            {
                NativeSpan span = bound.SpanOf(index);
                found.Add(
                    new Region
                    {
                        Buffer = index,
                        Start = span.Host,
                        End = span.Host + span.Size,
                        Element = element,
                    });
            }
        }

        found.Sort((left, right) => ((nuint)left.Start).CompareTo((nuint)right.Start));
        foreach (Region region in found)
        {
            if (regions.Count == 0 || region.Start >= regions[^1].End)
            {
                regions.Add(region);
            }
            else if (region.End > regions[^1].End)
            {
                regions[^1].End = region.End;
            }
        }

        regions.ForEach(FindUsedElements);
    }

    // A launch over a part of an array leaves the other elements, and the objects that only they lead to, at home.
    private void FindUsedElements(Region region)
    {
        long size = region.Element.Size,
            lowest = long.MaxValue,
            highest = 0;
        for (int index = 0; index < staged.Length; index++)
        {
            byte* host = bound.SpanOf(index).Host;
            if (HasHostElements(index) && host >= region.Start && host < region.End)
            {
                (long start, long end) = bound.ReachIn(index);
                if (start < end)
                {
                    lowest = Math.Min(lowest, host - region.Start + start);
                    highest = Math.Max(highest, Math.Min(host - region.Start + end, region.End - region.Start));
                }
            }
        }

        if (lowest < highest)
        {
            region.UsedOffset = lowest / size * size;
            region.UsedCount = (highest - region.UsedOffset + size - 1) / size;
        }
    }

    // A collection spoils a walk by address. The first is often caused by the walk's own arrays, which are then pooled.
    private void Number()
    {
        for (int attempt = 0; attempt < WalksByAddress; attempt++)
        {
            int collections = GC.CollectionCount(0);
            Walk(byAddress: true);
            if (GC.CollectionCount(0) == collections)
            {
                return;
            }

            Dispose();
        }

        Walk(byAddress: false);
    }

    private void Walk(bool byAddress)
    {
        walk = new ObjectWalk(plan, staged, byAddress);
        // Elements come first, so that neighbouring work items get neighbouring numbers.
        foreach (Region region in regions)
        {
            StagedBytes bytes = staged[region.Buffer];
            bytes.Resize(region.End - region.Start);
            walk.Translate(
                ref region.Start[region.UsedOffset],
                bytes.Start + region.UsedOffset,
                region.UsedCount,
                region.Element);
        }

        for (int index = 0; index < description->ArgumentCount; index++)
        {
            NativeArgument* argument = description->Arguments + index;
            if (argument->Kind == ArgumentKind.Reference)
            {
                bound.SetArgument(argument, walk.Reference(RootAt(argument->Source)));
            }
        }

        for (int index = 0; index < staged.Length; index++)
        {
            if (description->Buffers[index].Kind == NativeBufferKind.Variable)
            {
                CopyStatic(description->Buffers[index].Path, staged[index]);
            }
        }

        walk.Finish();
    }

    private object? RootAt(int path)
    {
        object? root = bound.ValueAt(path).Reference;
        bool isArrayParameter =
            description->Paths[path].Kind == PathKind.Parameter
            && bound.Launch.Method!.Parameters[description->Rank + description->Paths[path].Position].Type.IsArray;
        if (root is BufferView && isArrayParameter && plan.HasPool)
        {
            throw new ArgumentException(
                $"Kernel {bound.Plan.Module.Name} mixes its array parameter with other arrays of the host, so "
                    + "a buffer cannot stand for it. Make the parameter a span.");
        }

        return root;
    }

    private void CopyStatic(int path, StagedBytes bytes)
    {
        ref PathValue value = ref bound.ValueAt(path);
        ValueLayout layout = ClrLayout.Of(bound.Plan.Paths[path].StaticField.FieldType);
        bytes.Resize(layout.Size);
        walk!.Translate(
            ref value.Slot is null ? ref Unsafe.As<object?, byte>(ref value.Object) : ref value.Bytes,
            bytes.Start,
            1,
            layout);
    }

    private void Fill()
    {
        if (walk!.Sequences is { } sequences)
        {
            pools = new Pools(plan, sequences, walk.PoolOffsets, staged);
            pools.Allocate();
        }

        foreach (Family family in walk.Families)
        {
            columns.Add(new Columns(family, staged));
        }

        for (int index = 0; index < staged.Length; index++)
        {
            if (HasHostElements(index))
            {
                Redirect(index);
            }
        }

        columns.ForEach(family => family.Gather(written));
        pools?.Gather(written);
        for (int index = 0; index < staged.Length; index++)
        {
            Complete(index);
        }
    }

    // Elements at a fixed path that also travel in a copy are bound inside that copy, which the kernel then may write.
    private void Redirect(int buffer)
    {
        ref NativeSpan span = ref bound.SpanOf(buffer);
        int holder = -1;
        byte* copy = pools is null ? null : pools.Locate(span.Host, out holder);
        for (
            int index = 0;
            copy == null && index < columns.Count && bound.ValueAt(description->Buffers[buffer].Path).IsSpan;
            index++)
        {
            copy = columns[index].Locate(span.Host, span.Size, out holder);
        }

        for (int index = 0; copy == null && index < regions.Count; index++)
        {
            Region region = regions[index];
            if (span.Host >= region.Start && span.Host < region.End)
            {
                holder = region.Buffer;
                copy = staged[holder].Start + (span.Host - region.Start);
                region.IsWritten |= plan.Written[buffer];
            }
        }

        if (copy != null)
        {
            span.Host = copy;
            written[holder] |= plan.Written[buffer];
        }
    }

    private void Complete(int buffer)
    {
        StagedBytes bytes = staged[buffer];
        NativeBufferKind kind = description->Buffers[buffer].Kind;
        if (kind == NativeBufferKind.Headers)
        {
            pools?.WriteHeaders(bytes, bound);
        }

        if (kind == NativeBufferKind.Variable && written[buffer])
        {
            bytes.AllocateSnapshot();
            bytes.Remember(0, bytes.Size);
        }
        else if (regions.Find(region => region.Buffer == buffer) is { IsWritten: true } elements)
        {
            bytes.AllocateSnapshot();
            bytes.Remember(elements.UsedOffset, elements.UsedCount * elements.Element.Size);
        }

        if (kind is not (NativeBufferKind.Elements or NativeBufferKind.DevicePool))
        {
            bound.SetHostSpan(buffer, bytes.Start, bytes.Size);
        }
    }

    /// <summary>
    /// Pinned elements that hold references. Their copy is staged under the number of one of their buffers.
    /// </summary>
    private sealed class Region
    {
        public required int Buffer;
        public required byte* Start, End;
        public required ValueLayout Element;
        public bool IsWritten;

        /// <summary>The elements that the launch can touch. The rest of the copy is never filled.</summary>
        public long UsedOffset, UsedCount;
    }
}
