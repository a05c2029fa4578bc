namespace Cil2Spv.Algorithms;

internal enum PrimitiveKind
{
    None,
    Unsigned,
    Signed,
    Float,
}

/// <summary>
/// How the bits of a primitive type or an enum are read. With the width, that chooses one of the library's own kernels.
/// </summary>
internal static class Primitive<T>
{
    public static readonly PrimitiveKind Kind = Type.GetTypeCode(typeof(T)) switch
    {
        _ when !typeof(T).IsPrimitive && !typeof(T).IsEnum => PrimitiveKind.None,
        TypeCode.Single or TypeCode.Double => PrimitiveKind.Float,
        TypeCode.SByte or TypeCode.Int16 or TypeCode.Int32 or TypeCode.Int64 => PrimitiveKind.Signed,
        _ => typeof(T) == typeof(nint) ? PrimitiveKind.Signed : PrimitiveKind.Unsigned,
    };
}
