using Cil2Spv.Kernels;
using Cil2Spv.Launching;
using Cil2Spv.Memory;
using Cil2Spv.Modules;
using Cil2Spv.Native;

namespace Cil2Spv.HostData;

/// <summary>
/// A launch with its module chosen and the program's data read. <see cref="Bind"/> takes the values and
/// <see cref="Attach"/> the buffers, on the caller's thread; <see cref="Execute"/> pins host memory and hands over
/// ranges. Each thread reuses one, so none of them allocates.
/// </summary>
internal sealed unsafe class BoundLaunch : IDisposable
{
    // Any host address makes the runtime wait for the launch, also with no bytes at it.
    private static readonly byte* NoBytes = (byte*)256;

    [ThreadStatic]
    private static BoundLaunch? spare;

    private readonly ModuleChoice choice = new();
    private readonly List<MemoryHandle> held = [];
    private NativeSpan[] spans = new NativeSpan[16];
    private int spanCount;
    private bool usesHostMemory, hasTranslatedElements;
    private LaunchTarget? target;
    private Launch launch;

    public KernelPlan Plan => choice.Plan;

    public ArgumentBlock Arguments { get; } = new();

    public ref readonly Launch Launch => ref launch;

    /// <summary>The first buffer that a fixed path reaches.</summary>
    public BufferView? FirstBuffer { get; private set; }

    public bool MayUseBuffers => FirstBuffer is not null || Plan.HasDevicePool;

    /// <summary>Whether the runtime finishes the launch before it returns. Known once it is handed over.</summary>
    public bool Waits => HasHostSpan() || held.Exists(static memory => Runtime.HostAddress(memory) != null);

    public static BoundLaunch Bind(in Launch launch)
    {
        BoundLaunch bound = spare ?? new BoundLaunch();
        spare = null;
        try
        {
            bound.launch = launch;
            bound.ChooseModule();
            bound.Arguments.Read(bound.choice);
            bound.NoteMemory();
            return bound;
        }
        catch
        {
            bound.Dispose();
            throw;
        }
    }

    /// <summary>The plan that serves the launch's delegates, if there is one. Nothing else is read.</summary>
    public static KernelPlan? FindPlan(in Launch launch)
    {
        using BoundLaunch bound = spare ?? new BoundLaunch();
        spare = null;
        bound.launch = launch;
        return bound.TryChooseModule(out _) ? bound.Plan : null;
    }

    public ref PathValue ValueAt(int path) => ref choice[path];

    public ref NativeSpan SpanOf(int buffer) => ref spans[buffer];

    public bool HasHostElements(int buffer) =>
        Plan.Interface->Buffers[buffer].Kind == NativeBufferKind.Elements
        && spans[buffer].Host != null
        && spans[buffer].Size > 0;

    public void SetHostSpan(int buffer, byte* start, long size) =>
        spans[buffer] = new NativeSpan { Host = start == null ? NoBytes : start, Size = size };

    /// <summary>The bytes of a buffer's span that the work items can touch lie between these offsets.</summary>
    public (long Start, long End) ReachIn(int buffer)
    {
        ulong start, end, size = (ulong)spans[buffer].Size;
        fixed (byte* arguments = Arguments.Bytes)
        {
            NativeLaunch native = Describe(arguments, null);
            Runtime.FindReach(&native, buffer, &start, &end);
        }

        return ((long)Math.Min(start, size), (long)Math.Min(end, size));
    }

    /// <summary>Adds a buffer that the kernel reaches by address, and returns that address.</summary>
    public ulong AddAddressedBuffer(BufferView buffer, int elementSize)
    {
        NativeSpan span = Hold(buffer, elementSize);
        AddSpan(span);
        return Runtime.DeviceAddress(held[^1]) + (ulong)span.Offset;
    }

    /// <summary>
    /// Checks the buffers at fixed paths and keeps their memory, so that they may be disposed from now on.
    /// </summary>
    public void Attach(LaunchTarget receiver)
    {
        target = receiver;

        // Not a part of binding, since a launch may be bound only to look at it.
        if (Plan.HasSeeds)
        {
            Arguments.DrawSeeds(choice);
        }

        spanCount = Plan.Interface->BufferCount;
        if (spans.Length < spanCount)
        {
            spans = new NativeSpan[2 * spanCount];
        }

        NativeBuffer* buffer = Plan.Interface->Buffers;
        for (int index = 0; index < spanCount; index++, buffer++)
        {
            spans[index] =
                buffer->Kind == NativeBufferKind.Elements && choice[buffer->Path].Buffer is { } onDevice
                    ? Hold(onDevice, Plan.ElementsOf(index, choice[buffer->Path]).Size)
                    : default;
        }
    }

    public void Execute() => PinFrom(0);

    /// <summary>Lets go of the program's data, and leaves this object to the thread's next launch.</summary>
    public void Dispose()
    {
        foreach (MemoryHandle memory in held)
        {
            memory.DangerousRelease();
        }

        held.Clear();
        choice.Clear();
        usesHostMemory = hasTranslatedElements = false;
        FirstBuffer = null;
        target = null;
        launch = default;
        spare = this;
    }

    private void ChooseModule()
    {
        if (!TryChooseModule(out Delegate? unmatched))
        {
            throw launch.Kernel.Modules.Failure(unmatched);
        }

        if (HotReload.HasEdits)
        {
            HotReload.ThrowIfEdited(Plan.Module);
        }
    }

    private bool TryChooseModule(out Delegate? unmatched) =>
        choice.TryChoose(launch.Kernel.Modules, launch.Grid.Rank, launch.Body, launch.Arguments, out unmatched);

    private void NoteMemory()
    {
        foreach (int path in Plan.SequencePaths)
        {
            BufferView? buffer = choice[path].Buffer;
            FirstBuffer ??= buffer;
            usesHostMemory |= buffer is null;
        }
    }

    // A span can be pinned only for the length of a block, so each pinned buffer takes one level of recursion.
    private void PinFrom(int first)
    {
        NativeInterface* description = Plan.Interface;
        for (int index = first; index < description->BufferCount; index++)
        {
            NativeBuffer* buffer = description->Buffers + index;
            if (buffer->Kind != NativeBufferKind.Elements || spans[index].Memory != 0)
            {
                continue;
            }

            ref PathValue value = ref choice[buffer->Path];
            if (value.Reference is null && !value.IsSpan)
            {
                SetHostSpan(index, null, 0);
                continue;
            }

            ValueLayout element = Plan.ElementsOf(index, value);
            hasTranslatedElements |= element.HasReferences;
            fixed (byte* start = &value.FirstElement)
            {
                long extent = value.IsSpan ? value.Length : PathValue.ExtentOf(value.Reference);
                SetHostSpan(index, start, extent * element.Size);
                PinFrom(index + 1);
                return;
            }
        }

        if (Plan.NeedsGraph || hasTranslatedElements)
        {
            HandOverWithGraph();
        }
        else
        {
            HandOver();
        }
    }

    private void HandOverWithGraph()
    {
        using var graph = ObjectGraph.Gather(this);
        try
        {
            HandOver();
        }
        finally
        {
            // After a fault too, the copies hold only old values and ones that the kernel stored.
            graph.WriteBack();
        }
    }

    private void HandOver()
    {
        // Without a buffer, nothing would be waited for later, and a fault would surface far from its cause.
        bool mustWait =
            usesHostMemory || launch.Waits || launch.Watch is not null
            || (FirstBuffer is null && (Plan.Interface->SiteCount > 0 || Plan.Prints));
        if (mustWait && !HasHostSpan())
        {
            AddSpan(new NativeSpan { Host = NoBytes });
        }

        fixed (byte* arguments = Arguments.Bytes)
        fixed (NativeSpan* firstSpan = spans)
        {
            NativeLaunch native = Describe(arguments, firstSpan);
            target!.Accept(this, &native);
        }
    }

    private NativeLaunch Describe(byte* arguments, NativeSpan* firstSpan) =>
        new()
        {
            Module = Plan.Module.Pointer,
            FirstX = launch.Grid.FirstX,
            FirstY = launch.Grid.FirstY,
            FirstZ = launch.Grid.FirstZ,
            ExtentX = launch.Grid.CountX,
            ExtentY = launch.Grid.CountY,
            ExtentZ = launch.Grid.CountZ,
            Arguments = arguments,
            Spans = firstSpan,
            SpanCount = spanCount,
            Tag = Plan.Module.Tag,
            ShareStart = launch.ShareStart,
            ShareCount = launch.ShareCount,
        };

    private bool HasHostSpan()
    {
        for (int index = 0; index < spanCount; index++)
        {
            if (spans[index].Host != null)
            {
                return true;
            }
        }

        return false;
    }

    private NativeSpan Hold(BufferView buffer, int elementSize)
    {
        MemoryHandle memory = target!.Resolve(buffer);
        bool added = false;
        memory.DangerousAddRef(ref added);
        held.Add(memory);
        return new NativeSpan
        {
            Memory = memory.DangerousGetHandle(),
            Offset = buffer.ByteOffset,
            Size = buffer.Count * elementSize,
        };
    }

    private void AddSpan(NativeSpan span)
    {
        if (spanCount == spans.Length)
        {
            Array.Resize(ref spans, 2 * spanCount);
        }

        spans[spanCount++] = span;
    }
}
