using System.Collections.Concurrent;
using System.Diagnostics.CodeAnalysis;
using System.Reflection;
using System.Runtime.CompilerServices;
using Cil2Spv.Memory;
using Cil2Spv.Modules;
using Cil2Spv.Native;

namespace Cil2Spv.Kernels;

/// <summary>
/// One path of a module's interface. Reflection finds its field once for each type of container; after that, following
/// the path is a comparison and an addition.
/// </summary>
internal sealed unsafe class PathStep(KernelModule module, KernelMethod method, int index)
{
    private readonly NativePath* path = module.Interface->Paths + index;

    private Slot? rootSlot;
    private FieldInfo? staticField;
    private Resolution? latest;
    private ConcurrentDictionary<Type, Resolution>? others;
    private KernelMethod? boundMethod;

    /// <summary>
    /// The key of the method that the delegate at this path must call, if the module depends on that.
    /// </summary>
    public string? BindingKey { get; set; }

    public FieldInfo StaticField => staticField!;

    public PathValue Follow(Delegate? body, nint* arguments, PathValue[] earlier)
    {
        switch (path->Kind)
        {
            case PathKind.Field:
                ref PathValue parent = ref earlier[path->Parent];
                Type? container = parent.Slot is null ? parent.Object?.GetType() : parent.Slot.Type;
                Slot? field = container is null ? null : FieldIn(container);
                return field is null ? default : PathValue.At(parent.Object, parent.Offset, field);
            case PathKind.Target:
                return new PathValue
                {
                    Object = (path->Parent < 0 ? body : earlier[path->Parent].Reference as Delegate)?.Target,
                };
            case PathKind.Parameter:
                Slot parameter = rootSlot ??= Verified(method.Parameters[module.Interface->Rank + path->Position]);
                return PathValue.At(null, arguments[path->Position], parameter);
            default:
                return ReadStatic();
        }
    }

    /// <summary>
    /// Whether the module serves a launch with this delegate at the path. The kernel itself tests for null.
    /// </summary>
    public bool Accepts(Delegate? bound)
    {
        if (bound is null)
        {
            return true;
        }

        KernelMethod.ThrowIfMulticast(bound);
        if (ReferenceEquals(bound.Method, boundMethod?.Info))
        {
            return true;
        }

        KernelMethod called = KernelMethod.Of(bound);
        if (called.Key != BindingKey || !called.MayBelongTo(module))
        {
            return false;
        }

        boundMethod = called;
        return true;
    }

    private Slot? FieldIn(Type container)
    {
        Resolution? known = latest;
        return ReferenceEquals(known?.Container, container) ? known.Field : Resolve(container).Field;
    }

    private Resolution Resolve(Type container)
    {
        if (latest is null)
        {
            return latest = LookUp(container);
        }

        others ??= new();
        return latest = others.TryGetValue(container, out Resolution? known)
            ? known
            : others.GetOrAdd(container, LookUp(container));
    }

    private Resolution LookUp(Type container)
    {
        FieldInfo? field = module.FindField(container, Runtime.Text(path->Owner), Runtime.Text(path->Name));
        return new Resolution(
            container,
            field is null ? null : Verified(new Slot(field.FieldType, FieldOffsets.Of(field))));
    }

    private PathValue ReadStatic()
    {
        if (Volatile.Read(ref staticField) is null)
        {
            FindStatic();
        }

        if (rootSlot!.Kind == SlotKind.Reference)
        {
            return new PathValue { Object = StaticValues.ReadReference(staticField!) };
        }

        object box = StaticValues.Box(staticField!);
        return new PathValue
        {
            Object = box,
            Offset = StaticValues.StartIn(box),
            Slot = rootSlot,
        };
    }

    [UnconditionalSuppressMessage("Trimming", "IL2075", Justification = "The build step roots the field.")]
    [UnconditionalSuppressMessage("Trimming", "IL2059", Justification = "The build step roots the field.")]
    private void FindStatic()
    {
        Type owner = module.FindType(Runtime.Text(path->Owner));
        string name = Runtime.Text(path->Name);
        FieldInfo field = owner.GetField(name, BindingFlags.Static | BindingFlags.Public | BindingFlags.NonPublic)
            ?? throw module.Stale($"{owner} has no field {name}");
        RuntimeHelpers.RunClassConstructor(owner.TypeHandle);
        rootSlot = Verified(new Slot(field.FieldType, 0));
        Volatile.Write(ref staticField, field);
    }

    private Slot Verified(Slot slot)
    {
        if (slot.Kind == SlotKind.Value && path->Size != 0)
        {
            module.VerifySize(slot.Type, ClrLayout.SizeOf(slot.Type), path->Size);
        }

        return slot;
    }

    private sealed class Resolution(Type container, Slot? slot)
    {
        public readonly Type Container = container;
        public readonly Slot? Field = slot;
    }
}
