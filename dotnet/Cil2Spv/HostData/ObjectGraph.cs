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
    private readonly List<Region> regions;
    private readonly List<Columns> columns = [];
    private ObjectWalk? walk;
    private Pools? pools;

    private ObjectGraph(BoundLaunch bound)
    {
        this.bound = bound;
        description = bound.Plan.Interface;
        plan = bound.Plan.Graph;
        regions = Region.FindAll(bound);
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
                bound.Arguments.Set(argument, walk.Reference(RootAt(argument->Source)));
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
            if (bound.HasHostElements(index))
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
            if (region.Contains(span.Host))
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
}
