using System.Runtime.CompilerServices;

namespace Cil2Spv.Device;

/// <summary>
/// Stands in for the default equality comparer, which the framework picks by reflection. The type tests fold at
/// compile time, and the boxes vanish.
/// </summary>
[Replaces("System.Collections.Generic.EqualityComparer`1")]
internal static class EqualityComparerStandIns<T>
{
    public static EqualityComparer<T> get_Default() => new DefaultEqualityComparer<T>();
}

/// <summary>Stands in for the default comparer in the same way.</summary>
[Replaces("System.Collections.Generic.Comparer`1")]
internal static class ComparerStandIns<T>
{
    public static Comparer<T> get_Default() => new DefaultComparer<T>();
}

internal sealed class DefaultEqualityComparer<T> : EqualityComparer<T>
{
    public override bool Equals(T? x, T? y)
    {
        if (typeof(T).IsEnum)
        {
            return EnumValue<T>.Bits(x!) == EnumValue<T>.Bits(y!);
        }
        if (x is null || y is null)
        {
            return x is null && y is null;
        }
        return x is IEquatable<T> ? ((IEquatable<T>)x).Equals(y) : x.Equals(y);
    }

    public override int GetHashCode(T value) =>
        typeof(T).IsEnum ? EnumValue<T>.Hash(value) : value is null ? 0 : value.GetHashCode();
}

internal sealed class DefaultComparer<T> : Comparer<T>
{
    public static int Order(T? x, T? y)
    {
        if (typeof(T).IsEnum)
        {
            return EnumValue<T>.Compare(x!, y!);
        }
        if (x is null || y is null)
        {
            return (x is null ? 0 : 1) - (y is null ? 0 : 1);
        }
        if (x is IComparable<T>)
        {
            return ((IComparable<T>)x).CompareTo(y);
        }
        return x is IComparable
            ? ((IComparable)x).CompareTo(y)
            : throw new ArgumentException("At least one object must implement IComparable.");
    }

    public override int Compare(T? x, T? y) => Order(x, y);
}

/// <summary>Treats an enum as its underlying integer.</summary>
internal static class EnumValue<T>
{
    private static bool IsSigned =>
        typeof(T).GetEnumUnderlyingType() == typeof(int) || typeof(T).GetEnumUnderlyingType() == typeof(long)
        || typeof(T).GetEnumUnderlyingType() == typeof(short) || typeof(T).GetEnumUnderlyingType() == typeof(sbyte);

    public static ulong Bits(T value) => Unsafe.SizeOf<T>() == 1 ? Unsafe.As<T, byte>(ref value)
        : Unsafe.SizeOf<T>() == 2 ? Unsafe.As<T, ushort>(ref value)
        : Unsafe.SizeOf<T>() == 4 ? Unsafe.As<T, uint>(ref value)
        : Unsafe.As<T, ulong>(ref value);

    public static int Hash(T value) => Unsafe.SizeOf<T>() == 8 ? Bits(value).GetHashCode() : (int)Widened(value);

    // Like the small integers, small enums give their difference.
    public static int Compare(T x, T y) => Unsafe.SizeOf<T>() <= 2 ? (int)(Widened(x) - Widened(y))
        : IsSigned ? Widened(x).CompareTo(Widened(y))
        : Bits(x).CompareTo(Bits(y));

    private static long Widened(T value)
    {
        int unused = 64 - (8 * Unsafe.SizeOf<T>());
        return IsSigned ? (long)Bits(value) << unused >> unused : (long)Bits(value);
    }
}
