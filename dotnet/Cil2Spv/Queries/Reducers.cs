using System.Runtime.CompilerServices;

namespace Cil2Spv.Queries;

/// <summary>Counts elements.</summary>
internal struct Counter<T> : IReducer<T, Counter<T>>
{
    public long Count;

    public void Add(T element, long position) => Count++;

    public void Merge(Counter<T> other) => Count += other.Count;
}

/// <summary>A sum that is exact for the primitive integers, whatever its parts overflow on the way.</summary>
internal struct Total<T> : IReducer<T, Total<T>>
{
    private T value;

    // For integers of 64 bits, the 64 above them; for smaller ones, the whole sum. For floats, the bits of a double
    // with what the CLR has added: its runs are long, and devices need not have doubles.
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

            long low = IsWide ? Widen(value) : high;
            T narrowed = Unsafe.As<long, T>(ref low);
            return (IsWide ? Above(narrowed) : Widen(narrowed)) == high ? narrowed : throw new OverflowException();
        }
    }

    /// <summary>The sum of integers that have fewer than 64 bits.</summary>
    public readonly long Widened => high;

    /// <summary>The sum of floats.</summary>
    public readonly double AsDouble => Unsafe.BitCast<T, float>(value) + BitConverter.Int64BitsToDouble(high);

    private static bool IsSingle => typeof(T) == typeof(float);

    private static bool IsSigned =>
        typeof(T) == typeof(int) || typeof(T) == typeof(long) || typeof(T) == typeof(short)
        || typeof(T) == typeof(sbyte) || typeof(T) == typeof(nint);

    private static bool IsInteger =>
        IsSigned || typeof(T) == typeof(uint) || typeof(T) == typeof(ulong) || typeof(T) == typeof(ushort)
        || typeof(T) == typeof(byte) || typeof(T) == typeof(char) || typeof(T) == typeof(nuint);

    private static bool IsWide => Unsafe.SizeOf<T>() == sizeof(long);

    public static Total<T> Of(T element) =>
        !IsInteger ? new() { value = element }
        : IsWide ? new() { value = element, high = Above(element) }
        : new() { high = Widen(element) };

    public void Add(T element, long position) => Merge(Of(element));

    public void Merge(Total<T> other)
    {
        if (IsSingle && !Gpu.IsOnDevice)
        {
            high = BitConverter.DoubleToInt64Bits(BitConverter.Int64BitsToDouble(high) + other.AsDouble);
            return;
        }

        if (!IsInteger)
        {
            value = Addition.Add(value, other.value);
            return;
        }

        high += other.high;
        if (IsWide)
        {
            long sum = Widen(value) + Widen(other.value);
            high += (ulong)sum < (ulong)Widen(value) ? 1 : 0;
            value = Unsafe.BitCast<long, T>(sum);
        }
    }

    private static long Above(T integer) => IsSigned ? Widen(integer) >> 63 : 0;

    private static long Widen(T integer) =>
        Unsafe.SizeOf<T>() switch
        {
            1 => IsSigned ? Unsafe.BitCast<T, sbyte>(integer) : Unsafe.BitCast<T, byte>(integer),
            2 => IsSigned ? Unsafe.BitCast<T, short>(integer) : Unsafe.BitCast<T, ushort>(integer),
            4 => IsSigned ? Unsafe.BitCast<T, int>(integer) : Unsafe.BitCast<T, uint>(integer),
            _ => Unsafe.BitCast<T, long>(integer),
        };
}

/// <summary>Another reducer, and the number of its elements.</summary>
internal struct Counted<T, TReducer>() : IReducer<T, Counted<T, TReducer>>
    where TReducer : struct, IReducer<T, TReducer>
{
    public TReducer Reducer = default;
    public long Count;

    public void Add(T element, long position)
    {
        Reducer.Add(element, position);
        Count++;
    }

    public void Merge(Counted<T, TReducer> other)
    {
        Reducer.Merge(other.Reducer);
        Count += other.Count;
    }
}

/// <summary>Which end of the order <see cref="Extreme{T, TEnd}"/> looks for.</summary>
internal interface IEnd
{
    static abstract bool IsGreatest { get; }
}

internal struct Least : IEnd
{
    public static bool IsGreatest => false;
}

internal struct Greatest : IEnd
{
    public static bool IsGreatest => true;
}

/// <summary>The first of the least or greatest elements that are not null. NaN is less than any number.</summary>
internal struct Extreme<T, TEnd> : IReducer<T, Extreme<T, TEnd>>
    where TEnd : struct, IEnd
{
    private T best;

    // The position counted from 1, or 0 if there is no element.
    private long rank;

    public readonly bool Exists => rank != 0;

    public readonly T Value => Exists || best is null ? best : throw GpuQuery.NoElements();

    public void Add(T element, long position)
    {
        if (element is not null && (rank == 0 || Beats(element, best)))
        {
            best = element;
            rank = position + 1;
        }
    }

    public void Merge(Extreme<T, TEnd> other)
    {
        if (other.rank != 0 && (rank == 0 || (other.rank < rank ? !Beats(best, other.best) : Beats(other.best, best))))
        {
            this = other;
        }
    }

    private static bool Beats(T element, T rival) =>
        TEnd.IsGreatest
            ? Comparer<T>.Default.Compare(element, rival) > 0
            : Comparer<T>.Default.Compare(element, rival) < 0;
}
