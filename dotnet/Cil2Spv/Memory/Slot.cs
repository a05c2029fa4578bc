using System.Reflection;

namespace Cil2Spv.Memory;

internal enum SlotKind
{
    Value,
    Reference,

    /// <summary>A <see cref="Span{T}"/> or <see cref="ReadOnlySpan{T}"/> in a ref struct.</summary>
    Span,

    /// <summary>A launcher's stand-in for a span parameter.</summary>
    SpanArgument,
}

/// <summary>A parameter, a static or a field: what it holds, and where it lies in its container.</summary>
internal sealed class Slot
{
    public readonly Type Type;
    public readonly SlotKind Kind;
    public readonly int Offset;

    public Slot(Type type, int offset, SlotKind spanKind = SlotKind.Span)
    {
        Type = type;
        Offset = offset;
        Kind =
            ClrLayout.IsReference(type) ? SlotKind.Reference
            : IsSpan(type) ? spanKind
            : SlotKind.Value;
    }

    public static Slot OfParameter(ParameterInfo parameter)
    {
        Type type = parameter.ParameterType;
        return new Slot(type.IsByRef ? type.GetElementType()! : type, 0, SlotKind.SpanArgument);
    }

    private static bool IsSpan(Type type) =>
        type.IsByRefLike
        && type.IsGenericType
        && (
            type.GetGenericTypeDefinition() == typeof(Span<>)
            || type.GetGenericTypeDefinition() == typeof(ReadOnlySpan<>));
}
