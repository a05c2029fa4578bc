using System.Numerics;

namespace Cil2Spv.Language.Tests;

public class IntegerTests
{
    [Flags]
    enum Access : byte { None = 0, Read = 1, Write = 2, Run = 128 }

    enum Distance : long { Near = -1, Far = 1L << 40 }

    static long Operators<T>(int i) where T : IBinaryInteger<T>
    {
        T a = T.CreateTruncating(Left(i)), b = T.CreateTruncating(Right(i));
        return Fold(Wide(a + b), Wide(a - b), Wide(a * b), Wide(a & ~b), Wide(a ^ b), Wide(-a), Wide(a << i),
            Wide(a >> i), Wide(a >>> i), Flag(a < b), Flag(a >= b), Wide(T.Max(a, b)));
    }

    static long Division<T>(int i) where T : IBinaryInteger<T>
    {
        T a = T.CreateTruncating(Left(i)), b = T.CreateTruncating(Right(i));
        return Fold(Wide(a % b), Wide(a / b));
    }

    static long SteadyDivision<T>(int i) where T : IBinaryInteger<T>
    {
        T divisor = T.CreateTruncating(Right(i));
        long digest = 0;
        for (int step = 0; step < i; step++)
        {
            T dividend = T.CreateTruncating(Left(step) + step % 12 - 6);
            digest = Fold(digest, Wide(dividend / divisor), Wide(dividend % divisor));
        }
        return digest;
    }

    static long Checked<T>(int i) where T : IBinaryInteger<T>
    {
        T a = T.CreateTruncating(Left(i)), b = T.CreateTruncating(Right(i));
        long sum = -1, difference = -2, product = -3;
        try { sum = Wide(checked(a + b)); } catch (OverflowException) { }
        try { difference = Wide(checked(a - b)); } catch (OverflowException) { }
        try { product = Wide(checked(a * b)); } catch (OverflowException) { }
        return Fold(sum, difference, product);
    }

    static long Wide<T>(T value) where T : IBinaryInteger<T> => long.CreateTruncating(value);

    [Fact]
    public void DivisionsInALoop()
    {
        Agree(i => SteadyDivision<int>(i));
        Agree(i => SteadyDivision<uint>(i));
        Agree(i => SteadyDivision<long>(i));
        Agree(i => SteadyDivision<ulong>(i));
    }

    [Fact]
    public void SmallOperators() =>
        Agree(i => Fold(Operators<sbyte>(i), Operators<byte>(i), Operators<short>(i), Operators<char>(i)));

    [Fact] public void WordOperators() => Agree(i => Fold(Operators<int>(i), Operators<uint>(i)));

    [Fact]
    public void LongOperators() =>
        Agree(i => Fold(Operators<long>(i), Operators<ulong>(i), Operators<nint>(i), Operators<nuint>(i)));

    [Fact] public void IntDivision() => AgreeOn<OverflowException>(Division<int>);
    [Fact] public void LongDivision() => AgreeOn<OverflowException>(Division<long>);

    [Fact]
    public void UnsignedDivision() => AgreeOn<DivideByZeroException>(i => Division<uint>(i) + Division<ulong>(i));

    [Fact]
    public void DivisionByConstants() =>
        Agree(i => Fold(Left(i) / 8, Left(i) % 8, (int)Right(i) / -7, (int)Right(i) % 10, (uint)Right(i) / 3));

    [Fact] public void CheckedSigned() => Agree(i => Fold(Checked<short>(i), Checked<int>(i), Checked<long>(i)));
    [Fact] public void CheckedUnsigned() => Agree(i => Fold(Checked<byte>(i), Checked<uint>(i), Checked<ulong>(i)));
    [Fact] public void AbsoluteOfMinValue() => AgreeOn<OverflowException>(i => Math.Abs((int)Right(i)));

    [Fact]
    public void Conversions() => Agree(i =>
    {
        long x = Left(i) + i;
        return Fold((sbyte)x, (byte)x, (short)x, (ushort)x, (char)x, (int)x, (uint)x, (long)(ulong)(int)x,
            (long)(nuint)(uint)x);
    });

    [Fact]
    public void CheckedConversions() => AgreeOn<OverflowException>(i => (i % 12) switch
    {
        0 => checked((sbyte)Left(i)),
        1 => checked((byte)Left(i)),
        2 => checked((short)Left(i)),
        3 => checked((ushort)(int)Left(i)),
        4 => checked((int)Left(i)),
        5 => checked((uint)Left(i)),
        6 => (long)checked((ulong)Left(i)),
        7 => checked((long)unchecked((ulong)Left(i))),
        8 => checked((int)unchecked((uint)Left(i))),
        9 => (long)checked((ulong)unchecked((int)Left(i))),
        10 => checked((sbyte)unchecked((ulong)Left(i))),
        _ => checked((uint)unchecked((int)Left(i))),
    });

    [Fact]
    public void BitCounts() => Agree(i =>
    {
        ulong x = (ulong)Left(i) >> i % 12 * 5;
        return Fold(BitOperations.PopCount(x), BitOperations.LeadingZeroCount(x),
            BitOperations.TrailingZeroCount((uint)x),
            BitOperations.Log2(x), (long)BitOperations.RotateRight(x, i), BitOperations.RoundUpToPowerOf2((uint)x));
    });

    [Fact]
    public void FullProducts() => Agree(i =>
        Fold(Math.BigMul(Left(i), Right(i), out long low), low,
            (long)Math.BigMul((ulong)Left(i), (ulong)Right(i), out _)));

    [Fact]
    public void Enums() => Agree(i =>
    {
        Access access = (Access)i | Access.Run;
        Distance distance = i % 2 == 0 ? Distance.Near : Distance.Far + i;
        return Fold((long)(access & ~Access.Read), Flag(access.HasFlag(Access.Write)), (long)distance,
            Flag(distance > 0));
    });

    [Fact]
    public void BooleansAndCharacters() => Agree(i =>
        Fold(Flag(i % 2 == 0 ^ i > 70), Flag(char.IsAsciiLetter((char)i)), Flag(char.IsAsciiDigit((char)i)),
            (char)i - 'a'));
}
