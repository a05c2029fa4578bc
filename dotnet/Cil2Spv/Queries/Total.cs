using System.Runtime.CompilerServices;
using Cil2Spv.Algorithms;

namespace Cil2Spv.Queries;

/// <summary>A sum of any type. Those of integers and floats are right also where their parts overflow.</summary>
internal struct Total<T> : IReducer<T, Total<T>>
{
    // No number of floats that are divided by this adds up to an infinity.
    private const float Shrinkage = 1L << 62;

    private T value;

    // For floats, their sum divided by Shrinkage. System.Linq adds them as doubles, which devices need not have.
    // For decimals, a bound on the sum of their magnitudes.
    private float shrunk;

    // For integers of 64 bits or more, the 64 above them; for smaller ones, the whole sum. For floats, the bits of a
    // double with what the CLR has added, since its runs are long. For decimals, their greatest scale.
    private long high;

    /// <exception cref="OverflowException">The sum of integers does not fit.</exception>
    public readonly T Value
    {
        get
        {
            if (!IsInteger)
            {
                return IsSingle ? Unsafe.BitCast<float, T>((float)AsDouble) : value;
            }

            long whole = high;
            T low = IsWide ? value : Unsafe.As<long, T>(ref whole);
            return Of(low).high == high ? low : throw new OverflowException();
        }
    }

    /// <summary>False for decimals that must be added in their order.</summary>
    public readonly bool IsKnown => !IsDecimal || DecimalBounds.AreExact(shrunk, (int)high);

    /// <summary>The sum of integers that have fewer than 64 bits.</summary>
    public readonly long Widened => high;

    /// <summary>The sum of floats.</summary>
    public readonly double AsDouble =>
        (float.IsFinite(AsSingle(value)) ? AsSingle(value) : (double)shrunk * Shrinkage)
        + BitConverter.Int64BitsToDouble(high);

    private static bool IsSingle => typeof(T) == typeof(float);

    private static bool IsDecimal => typeof(T) == typeof(decimal);

    private static bool IsSigned =>
        typeof(T) == typeof(int) || typeof(T) == typeof(long) || typeof(T) == typeof(short)
        || typeof(T) == typeof(sbyte) || typeof(T) == typeof(nint) || typeof(T) == typeof(Int128);

    private static bool IsInteger =>
        IsSigned || typeof(T) == typeof(uint) || typeof(T) == typeof(ulong) || typeof(T) == typeof(ushort)
        || typeof(T) == typeof(byte) || typeof(T) == typeof(char) || typeof(T) == typeof(nuint)
        || typeof(T) == typeof(UInt128);

    private static bool IsWide => Unsafe.SizeOf<T>() >= sizeof(long);

    public static Total<T> Of(T element) =>
        IsSingle ? new() { value = element, shrunk = AsSingle(element) * (1 / Shrinkage) }
        : IsDecimal ? OfDecimal(element, Unsafe.BitCast<T, decimal>(element))
        : !IsInteger ? new() { value = element }
        : IsWide ? new() { value = element, high = IsSigned ? HighestWord(element) >> 63 : 0 }
        : new() { high = HighestWord(element) };

    public void Add(T element, long position) => Merge(Of(element));

    public void Merge(Total<T> other)
    {
        if (IsInteger)
        {
            high += other.high + (IsWide && AddCarries(ref value, other.value) ? 1 : 0);
        }
        else if (IsDecimal)
        {
            shrunk = DecimalBounds.AddBounds(shrunk, other.shrunk);
            high = Math.Max((int)high, (int)other.high);
            value = IsKnown ? Addition.Add(value, other.value) : value;
        }
        else if (!IsSingle)
        {
            value = Addition.Add(value, other.value);
        }
        else if (Gpu.IsOnDevice)
        {
            value = Unsafe.BitCast<float, T>(AsSingle(value) + AsSingle(other.value));
            shrunk += other.shrunk;
        }
        else
        {
            high = BitConverter.DoubleToInt64Bits(BitConverter.Int64BitsToDouble(high) + other.AsDouble);
        }
    }

    private static Total<T> OfDecimal(T element, decimal number) =>
        new() { value = element, shrunk = DecimalBounds.BoundOf(number), high = number.Scale };

    private static float AsSingle(T element) => Unsafe.BitCast<T, float>(element);

    private static bool AddCarries(ref T sum, T addend) =>
        Unsafe.SizeOf<T>() == sizeof(ulong)
            ? (Unsafe.As<T, ulong>(ref sum) += Unsafe.BitCast<T, ulong>(addend)) < Unsafe.BitCast<T, ulong>(addend)
            : (Unsafe.As<T, UInt128>(ref sum) += Unsafe.BitCast<T, UInt128>(addend))
                < Unsafe.BitCast<T, UInt128>(addend);

    private static long HighestWord(T integer) =>
        Unsafe.SizeOf<T>() switch
        {
            1 => IsSigned ? Unsafe.BitCast<T, sbyte>(integer) : Unsafe.BitCast<T, byte>(integer),
            2 => IsSigned ? Unsafe.BitCast<T, short>(integer) : Unsafe.BitCast<T, ushort>(integer),
            4 => IsSigned ? Unsafe.BitCast<T, int>(integer) : Unsafe.BitCast<T, uint>(integer),
            8 => Unsafe.BitCast<T, long>(integer),
            _ => (long)(Unsafe.BitCast<T, Int128>(integer) >> 64),
        };
}
