using System.Numerics;
using System.Runtime.CompilerServices;

namespace Cil2Spv.Algorithms;

internal interface IOrder<T>
{
    /// <summary>Whether the left key must come first. Of two equal keys, neither must.</summary>
    bool Precedes(T left, T right);
}

/// <summary>An order of primitive keys, which are moved as unsigned integers of their width.</summary>
internal interface IRadixOrder<TBits> : IOrder<TBits>
{
    /// <summary>A number that sorts as the key does. Equal keys have the same.</summary>
    TBits Encode(TBits key);
}

internal readonly struct DefaultOrder<T> : IOrder<T>
{
    public bool Precedes(T left, T right) => Comparer<T>.Default.Compare(left, right) < 0;
}

internal readonly struct IntegerOrder<TBits>(bool isSigned) : IRadixOrder<TBits>
    where TBits : IBinaryInteger<TBits>
{
    private readonly TBits sign = isSigned ? TBits.RotateRight(TBits.One, 1) : TBits.Zero;

    public TBits Encode(TBits key) => key ^ sign;

    public bool Precedes(TBits left, TBits right) => Encode(left) < Encode(right);
}

/// <summary>All NaNs are equal and come first, and the two zeros are equal.</summary>
internal readonly struct FloatOrder<TBits> : IRadixOrder<TBits>
    where TBits : IBinaryInteger<TBits>
{
    private static TBits Sign => TBits.One << (8 * Unsafe.SizeOf<TBits>() - 1);

    private static TBits Infinity =>
        TBits.CreateTruncating(Unsafe.SizeOf<TBits>() == sizeof(float) ? 0x7F80_0000UL : 0x7FF0_0000_0000_0000UL);

    public TBits Encode(TBits key)
    {
        // Negating keeps the sign bit of -0 alone, which is then the code of +0.
        TBits code = key >= Sign ? TBits.Zero - key : key + Sign;
        return (key & ~Sign) > Infinity ? TBits.Zero : code;
    }

    public bool Precedes(TBits left, TBits right) => Encode(left) < Encode(right);
}
