using System.Runtime.CompilerServices;
using System.Runtime.Intrinsics;

namespace Cil2Spv.Device;

/// <summary>
/// The four 32-bit elements of a <see cref="Vector128{T}"/>, as fields that the compiler keeps in registers.
/// </summary>
internal readonly struct Lanes<T>(T x, T y, T z, T w)
{
    public readonly T X = x, Y = y, Z = z, W = w;

    public Vector128<T> Vector => Unsafe.BitCast<Lanes<T>, Vector128<T>>(this);

    public static Lanes<T> Of(Vector128<T> vector) => Unsafe.BitCast<Vector128<T>, Lanes<T>>(vector);
}

/// <summary>Applies a scalar function to each lane.</summary>
internal static class Lanes
{
    public static Vector128<T> Map<T>(Vector128<T> vector, Func<T, T> function)
    {
        var a = Lanes<T>.Of(vector);
        return new Lanes<T>(function(a.X), function(a.Y), function(a.Z), function(a.W)).Vector;
    }

    public static Vector128<T> Map<T>(Vector128<T> left, Vector128<T> right, Func<T, T, T> function)
    {
        Lanes<T> a = Lanes<T>.Of(left), b = Lanes<T>.Of(right);
        return new Lanes<T>(function(a.X, b.X), function(a.Y, b.Y), function(a.Z, b.Z), function(a.W, b.W)).Vector;
    }

    public static Vector128<T> Map<T>(
        Vector128<T> first, Vector128<T> second, Vector128<T> third, Func<T, T, T, T> function)
    {
        Lanes<T> a = Lanes<T>.Of(first), b = Lanes<T>.Of(second), c = Lanes<T>.Of(third);
        return new Lanes<T>(
            function(a.X, b.X, c.X), function(a.Y, b.Y, c.Y), function(a.Z, b.Z, c.Z), function(a.W, b.W, c.W)).Vector;
    }
}
