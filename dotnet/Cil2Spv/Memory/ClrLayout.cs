using System.Collections.Concurrent;
using System.Diagnostics.CodeAnalysis;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Intrinsics.X86;

namespace Cil2Spv.Memory;

/// <summary>How a value lies in memory: its size, and where it holds references.</summary>
internal sealed class ValueLayout(int size, int[] referenceOffsets, bool isScalar)
{
    public int Size { get; } = size;

    public int[] ReferenceOffsets { get; } = referenceOffsets;

    /// <summary>The bytes that are stored together. The fields of a struct may belong to different threads.</summary>
    public int StoreSize { get; } = isScalar ? size : 1;

    public bool HasReferences => ReferenceOffsets.Length > 0;

    public bool IsOnlyReferences => ReferenceOffsets.Length * IntPtr.Size == Size;
}

/// <summary>How objects and values lie in memory, which CoreCLR and NativeAOT agree on.</summary>
[UnconditionalSuppressMessage("Trimming", "IL2070", Justification = "The build step roots the fields.")]
[UnconditionalSuppressMessage("Trimming", "IL2075", Justification = "The build step roots the fields.")]
internal static unsafe class ClrLayout
{
    /// <summary>How many objects ahead a loop calls <see cref="Prefetch"/>.</summary>
    public const int PrefetchDistance = 24;

    private const BindingFlags OwnFields =
        BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.DeclaredOnly;

    private static readonly ConcurrentDictionary<Type, ValueLayout> Layouts = new();

    /// <summary>The first byte of an object's fields, or of a boxed struct.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static ref byte DataOf(object instance) => ref Unsafe.As<RawObject>(instance).First;

    /// <summary>Where the object's fields are until the next collection.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static nint AddressOf(object instance) => (nint)Unsafe.AsPointer(ref DataOf(instance));

    /// <summary>Starts to load an object, or nothing for null, into the cache.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static void Prefetch(ref byte reference)
    {
        if (Sse.IsSupported)
        {
            Sse.Prefetch0((void*)Unsafe.As<byte, nint>(ref reference));
        }
    }

    /// <summary>A number that stands for the object's exact type.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static nint TypeKeyOf(object instance) => Unsafe.Add(ref Unsafe.As<byte, nint>(ref DataOf(instance)), -1);

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static object? ReferenceAt(ref byte place) => Unsafe.As<byte, object?>(ref place);

    /// <summary>The first element of an array or a string.</summary>
    public static ref byte FirstElementOf(object sequence) =>
        ref sequence is string text
            ? ref Unsafe.As<char, byte>(ref Unsafe.AsRef(in text.GetPinnableReference()))
            : ref MemoryMarshal.GetArrayDataReference((Array)sequence);

    public static bool IsReference(Type type) => !type.IsValueType && !type.IsPointer && !type.IsFunctionPointer;

    /// <summary>The element type of an array, a string, a span or a buffer; null for any other type.</summary>
    public static Type? ElementTypeOf(Type type) =>
        type.IsArray ? type.GetElementType()
        : type == typeof(string) ? typeof(char)
        : type.IsGenericType && (type.IsByRefLike || type.IsSubclassOf(typeof(BufferView)))
            ? type.GenericTypeArguments[0]
        : null;

    public static int SizeOf(Type type) => type.IsValueType ? RuntimeHelpers.SizeOf(type.TypeHandle) : IntPtr.Size;

    /// <summary>The type with this name among <paramref name="type"/> and its base classes.</summary>
    public static Type? FindBase(Type? type, string name)
    {
        while (type is not null && type.ToString() != name)
        {
            type = type.BaseType;
        }

        return type;
    }

    public static FieldInfo? FindField(Type declarer, string name) => declarer.GetField(name, OwnFields);

    public static ValueLayout Of(Type type) =>
        Layouts.TryGetValue(type, out ValueLayout? known) ? known : Layouts.GetOrAdd(type, Measure(type));

    private static ValueLayout Measure(Type type)
    {
        int size = SizeOf(type);
        if (!type.IsValueType || type.IsPrimitive || type.IsEnum)
        {
            return new ValueLayout(size, IsReference(type) ? [0] : [], isScalar: true);
        }

        List<int> references = [];
        foreach (FieldInfo field in type.GetFields(OwnFields))
        {
            ValueLayout inner = Of(field.FieldType);
            int copies = inner.HasReferences ? type.GetCustomAttribute<InlineArrayAttribute>()?.Length ?? 1 : 0;
            for (int copy = 0; copy < copies; copy++)
            {
                foreach (int offset in inner.ReferenceOffsets)
                {
                    references.Add(FieldOffsets.Of(field) + copy * inner.Size + offset);
                }
            }
        }

        return new ValueLayout(size, references.ToArray(), isScalar: false);
    }

    // Any object, seen as its first byte.
    private sealed class RawObject
    {
        public byte First;
    }
}
