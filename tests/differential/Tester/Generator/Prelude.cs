// What generated methods call. This file is compiled into every batch.
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

public static class Prelude
{
    /// <summary>Tells the runner to leave the input out on a device that flushes subnormals.</summary>
    public static bool SawSubnormal;

    // On a device these are the identity, so they hide nothing from its optimiser.
    public static float Watch(float x)
    {
        if (!Cil2Spv.Gpu.IsOnDevice) SawSubnormal |= x != 0 && Math.Abs(x) <= 1.1754944e-38f;
        return x;
    }

    public static double Watch(double x)
    {
        if (!Cil2Spv.Gpu.IsOnDevice) SawSubnormal |= x != 0 && Math.Abs(x) <= 2.2250738585072014e-308;
        return x;
    }

    public static long Mix(long hash, long value) => hash * 1000003 + value;

    // A NaN's sign and payload are not promised.
    public static long Bits(float x) => float.IsNaN(x) ? 1 : BitConverter.SingleToInt32Bits(x);
    public static long Bits(double x) => double.IsNaN(x) ? 1 : BitConverter.DoubleToInt64Bits(x);
    public static long Bits(Half x) => Half.IsNaN(x) ? 1 : BitConverter.HalfToInt16Bits(x);
    public static long Bits(Int128 x) => Mix((long)(x >> 64), (long)x);
    public static long Bits(UInt128 x) => Bits((Int128)x);
    public static long Bits(decimal x) => Bits(Unsafe.BitCast<decimal, Int128>(x));

    public static ref T Pick<T>(bool first, ref T a, ref T b) => ref first ? ref a : ref b;
    public static void Swap<T>(ref T a, ref T b) => (a, b) = (b, a);
    public static T Larger<T>(T a, T b) where T : IComparisonOperators<T, T, bool> => a > b ? a : b;
    public static T Apply<T>(Func<T, T> function, T value) => function(value);

    public static T Fold<T>(ReadOnlySpan<T> items) where T : IBinaryInteger<T>
    {
        T total = T.One;
        foreach (T item in items) total = (total << 1) ^ item;
        return total;
    }
}

public struct Pair<T>(T first, T second)
{
    public byte Tag;
    public T First = first, Second = second;

    public readonly Pair<T> Flipped => new(Second, First) { Tag = (byte)(Tag + 1) };

    public T Push(T value)
    {
        (T oldest, Second, First) = (Second, First, value);
        return oldest;
    }
}

[StructLayout(LayoutKind.Sequential, Pack = 1)]
public struct Packed<T>
{
    public byte Tag;
    public T Value;
}

[StructLayout(LayoutKind.Explicit)]
public struct Overlay
{
    [FieldOffset(0)] public long Long;
    [FieldOffset(2)] public int Int;
    [FieldOffset(4)] public uint UInt;
    [FieldOffset(6)] public short Short;
    [FieldOffset(3)] public byte Byte;
}

[InlineArray(5)]
public struct Five<T>
{
    T element;
}

public sealed class Cell<T>(T value)
{
    public T Value = value;
}

public readonly ref struct Stamp(ref long hash) : IDisposable
{
    readonly ref long hash = ref hash;

    public void Dispose() => hash = Prelude.Mix(hash, 7);
}

public sealed class OwnException() : InvalidOperationException;
