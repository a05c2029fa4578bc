using System.Collections.Concurrent;
using System.Diagnostics.CodeAnalysis;
using System.Reflection;
using Cil2Spv.Memory;
using Cil2Spv.Modules;
using Cil2Spv.Native;

namespace Cil2Spv.Kernels;

/// <summary>A field that travels in a column.</summary>
internal sealed class ColumnField(int buffer, int offset, ValueLayout layout)
{
    public readonly int Buffer = buffer, Offset = offset;
    public readonly ValueLayout Layout = layout;
}

/// <summary>How the objects of one exact type travel to one module.</summary>
internal sealed class ObjectShape
{
    public required nint TypeKey { get; init; }

    /// <summary>
    /// The topmost class below <see cref="object"/>; <see cref="Array"/> for arrays, strings and buffers.
    /// </summary>
    public required Type Family { get; init; }

    /// <summary>A reference to such an object, but for its number.</summary>
    public required long ReferenceBits { get; init; }

    public ColumnField[] PlainColumns { get; init; } = [];

    public ColumnField[] ReferenceColumns { get; init; } = [];

    /// <summary>Null unless the objects are arrays, strings or buffers.</summary>
    public ValueLayout? Element { get; init; }

    /// <summary>The buffer that pools the elements, or -1.</summary>
    public int Pool { get; init; } = -1;
}

/// <summary>
/// Matches the types that a launch meets with the columns, pools and type ids of a module's interface.
/// </summary>
internal sealed unsafe class GraphPlan
{
    // C2S_FIRST_ARRAY_ID, C2S_FIRST_ENUM_ID, C2S_ENUM_IDS and C2S_TYPE_TESTED
    private const int FirstArrayId = 0xE000, FirstEnumId = 0xF000, EnumIds = 512, OnlyTested = 2;

    private const long ReferenceMark = 1L << 62;

    private readonly KernelModule module;
    private readonly Dictionary<string, uint> typeIds = [];
    private readonly HashSet<string> dispatched = [], dispatchedForArrays = [];
    private readonly ConcurrentDictionary<Type, ObjectShape> shapes = new();

    // The compiler numbers types upwards from 1. The others go downwards, so that GetType tells them apart.
    private readonly ConcurrentDictionary<Type, uint> unnamedIds = new();
    private readonly int[] enumCounts = new int[TypeCode.UInt64 - TypeCode.SByte + 1];
    private int lowestUnnamedId = FirstArrayId, lowestArrayId = FirstEnumId;

    public GraphPlan(KernelModule module)
    {
        this.module = module;
        for (int index = 0; index < module.Interface->TypeCount; index++)
        {
            NativeType* type = module.Interface->Types + index;
            typeIds[Runtime.Text(type->Name)] = type->Id;
            if (type->Dispatched != 0)
            {
                string name = Runtime.Text(type->Name);
                dispatched.Add(name);
                if (type->Dispatched != OnlyTested || !SupertypesOf(typeof(Array)).Contains(name))
                {
                    dispatchedForArrays.Add(name);
                }
            }
        }

        Written = new bool[module.Interface->BufferCount];
        for (int index = 0; index < Written.Length; index++)
        {
            Written[index] = module.Writes(index);
            HasPool |= module.Interface->Buffers[index].Kind == NativeBufferKind.Pool;
        }
    }

    /// <summary>By buffer, whether the kernel may write it.</summary>
    public bool[] Written { get; }

    public bool HasPool { get; }

    public ObjectShape ShapeOf(object instance) =>
        shapes.TryGetValue(instance.GetType(), out ObjectShape? known)
            ? known
            : shapes.GetOrAdd(instance.GetType(), Describe(instance));

    private ObjectShape Describe(object instance)
    {
        Type type = instance.GetType();
        long bits = ReferenceMark | (long)IdOf(type) << 32;
        if (instance is Array or string or BufferView)
        {
            ValueLayout element = ClrLayout.Of(ClrLayout.ElementTypeOf(type)!);
            int pool = instance is BufferView ? -1 : FindPool(element);
            return new ObjectShape
            {
                TypeKey = ClrLayout.TypeKeyOf(instance),
                Family = typeof(Array),
                ReferenceBits = bits,
                Element = element,
                Pool = pool,
            };
        }

        Type family = type;
        while (family.BaseType?.BaseType is not null)
        {
            family = family.BaseType;
        }

        List<ColumnField> columns = FindColumns(type);
        return new ObjectShape
        {
            TypeKey = ClrLayout.TypeKeyOf(instance),
            Family = family,
            ReferenceBits = bits,
            PlainColumns = columns.FindAll(column => !column.Layout.HasReferences).ToArray(),
            ReferenceColumns = columns.FindAll(column => column.Layout.HasReferences).ToArray(),
        };
    }

    private uint IdOf(Type type)
    {
        if (typeIds.TryGetValue(type.ToString(), out uint id) && id != 0)
        {
            return id;
        }

        HashSet<string> refusing = type.IsArray ? dispatchedForArrays : dispatched;
        string? tested = refusing.Count == 0 ? null : SupertypesOf(type).FirstOrDefault(refusing.Contains);
        return tested is null
            ? unnamedIds.GetOrAdd(type, TakeId)
            : throw new GpuException(
                $"Kernel {module.Name} calls or tests objects through {tested}, and its data holds a {type}, "
                    + "which was not known when "
                    + $"{module.Home.GetName().Name} was built. Launch the kernel from a project that can see "
                    + "the type, or on Gpu.Cpu.");
    }

    private uint TakeId(Type type)
    {
        if (type.IsArray)
        {
            int id = Interlocked.Decrement(ref lowestArrayId);
            return id >= FirstArrayId
                ? (uint)id
                : throw new GpuException($"Kernel {module.Name} has met arrays of too many types.");
        }

        int range = Type.GetTypeCode(type) - TypeCode.SByte;
        if (!type.IsEnum || (uint)range >= enumCounts.Length)
        {
            return (uint)Math.Max(Interlocked.Decrement(ref lowestUnnamedId), 0);
        }

        int number = Interlocked.Increment(ref enumCounts[range]) - 1;
        return number < EnumIds
            ? (uint)(FirstEnumId + range * EnumIds + number)
            : throw new GpuException($"Kernel {module.Name} has met boxed enums of more than {EnumIds} types.");
    }

    /// <summary>The names of what the type converts to, also by covariance in one type argument.</summary>
    [UnconditionalSuppressMessage("Trimming", "IL2070", Justification = "An interface that the kernel calls is kept.")]
    private static IEnumerable<string> SupertypesOf(Type type, int depth = 0)
    {
        List<Type> supertypes = [.. type.GetInterfaces()];
        for (Type? parent = type; parent is not null; parent = parent.BaseType)
        {
            supertypes.Add(parent);
        }

        IEnumerable<string> Widened(Type inner) => inner.IsValueType || depth > 1 ? [] : SupertypesOf(inner, depth + 1);

        IEnumerable<string> Variants(Type supertype)
        {
            if (supertype.IsArray)
            {
                Type element = supertype.GetElementType()!;
                return Widened(element).Select(name => name + supertype.ToString()[element.ToString().Length..]);
            }

            if (!supertype.IsInterface || supertype.GenericTypeArguments is not [Type argument])
            {
                return [];
            }

            Type definition = supertype.GetGenericTypeDefinition();
            GenericParameterAttributes variance = definition.GetGenericArguments()[0].GenericParameterAttributes;
            return type.IsArray || variance.HasFlag(GenericParameterAttributes.Covariant)
                ? Widened(argument).Select(name => $"{definition.FullName}[{name}]")
                : [];
        }

        return supertypes.Select(supertype => supertype.ToString()).Concat(supertypes.SelectMany(Variants));
    }

    private int FindPool(ValueLayout element)
    {
        NativeBufferKind kind = element.HasReferences ? NativeBufferKind.ReferencePool : NativeBufferKind.Pool;
        for (int index = 0; index < module.Interface->BufferCount; index++)
        {
            if (
                module.Interface->Buffers[index].Kind == kind
                && module.Interface->Buffers[index].ElementSize == element.Size)
            {
                return index;
            }
        }

        return -1;
    }

    private List<ColumnField> FindColumns(Type type)
    {
        List<ColumnField> columns = [];
        for (int index = 0; index < module.Interface->BufferCount; index++)
        {
            NativeBuffer* buffer = module.Interface->Buffers + index;
            if (buffer->Kind != NativeBufferKind.Column)
            {
                continue;
            }

            string owner = Runtime.Text(buffer->Owner), name = Runtime.Text(buffer->Name);
            if (name.Length == 0 && (type.IsEnum ? type.GetEnumUnderlyingType() : type).ToString() == owner)
            {
                Add(index, type, 0);
            }
            else if (name.Length > 0 && module.FindField(type, owner, name) is FieldInfo field)
            {
                Add(index, field.FieldType, FieldOffsets.Of(field));
            }
        }

        return columns;

        void Add(int buffer, Type element, int offset)
        {
            ValueLayout layout = ClrLayout.Of(element);
            module.VerifySize(element, layout.Size, module.Interface->Buffers[buffer].ElementSize);
            columns.Add(new ColumnField(buffer, offset, layout));
        }
    }
}
