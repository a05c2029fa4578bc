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

    public static byte ToByte<TEnum, TUnderlying>(ref TEnum value, IFormatProvider? provider)
        where TUnderlying : IConvertible => Unsafe.As<TEnum, TUnderlying>(ref value).ToByte(provider);

    public static int ToInt32<TEnum, TUnderlying>(ref TEnum value, IFormatProvider? provider)
        where TUnderlying : IConvertible => Unsafe.As<TEnum, TUnderlying>(ref value).ToInt32(provider);

    public static uint ToUInt32<TEnum, TUnderlying>(ref TEnum value, IFormatProvider? provider)
        where TUnderlying : IConvertible => Unsafe.As<TEnum, TUnderlying>(ref value).ToUInt32(provider);

    public static long ToInt64<TEnum, TUnderlying>(ref TEnum value, IFormatProvider? provider)
        where TUnderlying : IConvertible => Unsafe.As<TEnum, TUnderlying>(ref value).ToInt64(provider);

    public static ulong ToUInt64<TEnum, TUnderlying>(ref TEnum value, IFormatProvider? provider)
        where TUnderlying : IConvertible => Unsafe.As<TEnum, TUnderlying>(ref value).ToUInt64(provider);
}

/// <summary>The host lists an enum's values.</summary>
[Replaces("System.Enum")]
internal static class EnumStandIns
{
    public static bool IsDefined<T>(T value)
        where T : struct, Enum => Array.IndexOf(Values<T>.All, value) >= 0;

    private static class Values<T>
        where T : struct, Enum
    {
        public static readonly T[] All = Enum.GetValues<T>();
    }
}
