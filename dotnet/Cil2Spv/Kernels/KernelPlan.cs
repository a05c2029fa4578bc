using System.Diagnostics.CodeAnalysis;
using System.Runtime.CompilerServices;
using Cil2Spv.Memory;
using Cil2Spv.Modules;
using Cil2Spv.Native;

namespace Cil2Spv.Kernels;

/// <summary>
/// What is worked out once about a module, so that each launch can bind the program's data to it quickly.
/// </summary>
internal sealed unsafe class KernelPlan
{
    private readonly ElementType?[] elementTypes;
    private GraphPlan? graph;
    private volatile bool areTypesInitialized;

    public KernelPlan(KernelModule module, KernelMethod method)
    {
        Module = module;
        Interface = module.Interface;
        Paths = new PathStep[Interface->PathCount];
        for (int index = 0; index < Paths.Length; index++)
        {
            Paths[index] = new PathStep(module, method, index);
            HasParameters |= Interface->Paths[index].Kind == PathKind.Parameter;
            MayHoldBuffers |=
                Runtime.Text(Interface->Paths[index].Type).Contains("GpuBuffer", StringComparison.Ordinal);
        }

        for (int index = 0; index < Interface->BindingCount; index++)
        {
            Paths[Interface->Bindings[index].Path].BindingKey = Runtime.Text(Interface->Bindings[index].Key);
        }

        List<int> sequences = [];
        for (int index = 0; index < Interface->ArgumentCount; index++)
        {
            NativeArgument* argument = Interface->Arguments + index;
            NeedsGraph |= argument->Kind == ArgumentKind.Reference;
            Prints |= argument->Kind == ArgumentKind.Output;
            HasSeeds |= argument->Kind == ArgumentKind.Seed;
            UsesRandom |=
                argument->Kind == ArgumentKind.Seed && !HostRandoms.IsShared(Interface->Paths[argument->Source]);
            if (argument->Kind is ArgumentKind.Length or ArgumentKind.Dimension
                && !sequences.Contains(argument->Source))
            {
                sequences.Add(argument->Source);
            }
        }

        elementTypes = new ElementType[Interface->BufferCount];
        for (int index = 0; index < Interface->BufferCount; index++)
        {
            NativeBuffer* buffer = Interface->Buffers + index;
            NeedsGraph |= buffer->Kind != NativeBufferKind.Elements;
            HasDevicePool |= buffer->Kind == NativeBufferKind.DevicePool;
            if (buffer->Kind == NativeBufferKind.Elements && !sequences.Contains(buffer->Path))
            {
                sequences.Add(buffer->Path);
            }
        }

        SequencePaths = sequences.ToArray();
    }

    public KernelModule Module { get; }

    public NativeInterface* Interface { get; }

    public PathStep[] Paths { get; }

    /// <summary>The paths of the arrays, spans and buffers whose elements or lengths the kernel uses.</summary>
    public int[] SequencePaths { get; }

    /// <summary>Whether the module takes anything but elements and values that fixed paths reach.</summary>
    public bool NeedsGraph { get; }

    public bool HasDevicePool { get; }

    /// <summary>Whether the type of something that a fixed path reaches is, or names, a buffer.</summary>
    public bool MayHoldBuffers { get; }

    public bool Prints { get; }

    public bool HasSeeds { get; }

    /// <summary>Whether it uses a <see cref="Random"/> that threads must not share.</summary>
    public bool UsesRandom { get; }

    public GraphPlan Graph => graph ??= new GraphPlan(Module);

    private bool HasParameters { get; }

    /// <summary>
    /// Follows the paths from a launch's delegate, or else from the addresses of its arguments. Returns false as soon
    /// as the module turns out not to serve the launch.
    /// </summary>
    public bool TryFollow(int rank, Delegate? body, nint* arguments, PathValue[] values, ref Delegate? unmatched)
    {
        if (Interface->Rank != rank || (HasParameters && body is not null))
        {
            return false;
        }

        bool isSettled = areTypesInitialized;
        for (int index = 0; index < Paths.Length; index++)
        {
            PathStep step = Paths[index];
            values[index] = step.Follow(body, arguments, values);
            if (step.BindingKey is not null && !step.Accepts(values[index].Reference as Delegate))
            {
                unmatched = (Delegate?)values[index].Reference;
                return false;
            }
        }

        if (isSettled)
        {
            return true;
        }

        // A static constructor may change what an earlier path has read.
        InitializeTypes();
        return TryFollow(rank, body, arguments, values, ref unmatched);
    }

    /// <summary>The layout of the elements of the array, string, span or buffer that a buffer is bound to.</summary>
    public ValueLayout ElementsOf(int buffer, in PathValue value)
    {
        Type container = value.Slot?.Type ?? value.Object!.GetType();
        ElementType? known = elementTypes[buffer];
        if (!ReferenceEquals(known?.Container, container))
        {
            Type element = ClrLayout.ElementTypeOf(container) ?? throw Module.Stale($"{container} has no elements");
            known = new ElementType(container, ClrLayout.Of(element));
            Module.VerifySize(element, known.Layout.Size, Interface->Buffers[buffer].ElementSize);
            elementTypes[buffer] = known;
        }

        return known.Layout;
    }

    public void ThrowIfNotZeroBased(Array array)
    {
        for (int dimension = 0; dimension < array.Rank; dimension++)
        {
            if (array.GetLowerBound(dimension) != 0)
            {
                throw new GpuException(
                    $"Kernel {Module.Name} uses a {array.GetType()} whose indices do not start at 0, which a "
                        + "device cannot.");
            }
        }
    }

    [UnconditionalSuppressMessage("Trimming", "IL2059", Justification = "The build step roots the type.")]
    private void InitializeTypes()
    {
        foreach (NativeType type in new ReadOnlySpan<NativeType>(Interface->Types, Interface->TypeCount))
        {
            if (type.Id == 0)
            {
                RuntimeHelpers.RunClassConstructor(Module.FindType(Runtime.Text(type.Name)).TypeHandle);
            }
        }

        areTypesInitialized = true;
    }

    private sealed class ElementType(Type container, ValueLayout layout)
    {
        public readonly Type Container = container;
        public readonly ValueLayout Layout = layout;
    }
}
