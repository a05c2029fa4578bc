using System.Runtime.CompilerServices;

namespace Cil2Spv.Device;

/// <summary>The compiler calls these for the methods that an enum inherits from <see cref="Enum"/>.</summary>
internal static class Enums
{
    public static bool Equals<TEnum, TUnderlying>(ref TEnum value, object? other)
        where TUnderlying : IEquatable<TUnderlying> =>
        other is TEnum same && Unsafe.As<TEnum, TUnderlying>(ref value).Equals(Unsafe.As<TEnum, TUnderlying>(ref same));

    public static int GetHashCode<TEnum, TUnderlying>(ref TEnum value)
        where TUnderlying : struct => Unsafe.As<TEnum, TUnderlying>(ref value).GetHashCode();

    public static int CompareTo<TEnum, TUnderlying>(ref TEnum value, object? other)
        where TUnderlying : IComparable<TUnderlying> => other switch
        {
            null => 1,
            TEnum same => Unsafe.As<TEnum, TUnderlying>(ref value).CompareTo(Unsafe.As<TEnum, TUnderlying>(ref same)),
            _ => throw new ArgumentException("Object must be the same type as the enum."),
        };
}
