using System.Buffers.Binary;
using System.Numerics;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;

namespace Cil2Spv.Library.Tests;

/// <summary>The members of the integer types, and bit operations.</summary>
public class IntegerTests
{
    [Fact] public void SBytes() => Agree(i => Members((sbyte)Left(i), (sbyte)Right(i), i));
    [Fact] public void UInt16s() => Agree(i => Members((ushort)Left(i), (ushort)Right(i), i));
    [Fact] public void Int32s() => Agree(i => Members((int)Left(i), (int)Right(i), i));
    [Fact] public void UInt64s() => Agree(i => Members((ulong)Left(i), (ulong)Right(i), i));
    [Fact] public void NativeIntegers() => Agree(i => Members((nint)Left(i), (nint)Right(i), i));
    [Fact] public void Int128s() => Agree(i => Members(Wide(i), Wide(143 - i) >> i, i));
    [Fact] public void UInt128s() => Agree(i => Members((UInt128)Wide(i), (UInt128)Wide(143 - i) >> i, i));
    [Fact]
    public void CheckedInt128() =>
        AgreeOn<OverflowException>(i => Integers(checked((Wide(i) * Right(i)) - Left(i))));

    [Fact]
    public void MetadataTokensAreNoReflection() => AgreeOn<InvalidCastException>(
        i => MetadataTokens.GetRowNumber((TypeDefinitionHandle)MetadataTokens.EntityHandle(((i % 3) << 24) + i)));

    [Fact]
    public void WideProducts() => Agree(i => Fold(
        Integers(Math.BigMul(Left(i), Right(i)), (Int128)Math.BigMul((ulong)Left(i), (ulong)Right(i))),
        Math.BigMul((int)Left(i), (int)Right(i)),
        Integers(Int128.BigMul(Wide(i), Wide(143 - i), out Int128 lower), lower)));

    [Fact]
    public void BitCounts() => Agree(i =>
    {
        ulong x = (ulong)Left(i) >> (i % 12 * 5);
        return Fold(
            Fold(BitOperations.Log2(x), BitOperations.Log2((uint)x), BitOperations.PopCount(x),
                BitOperations.PopCount((nuint)x)),
            Fold(BitOperations.LeadingZeroCount(x), BitOperations.TrailingZeroCount(x), Flag(BitOperations.IsPow2(x))),
            Integers(BitOperations.RoundUpToPowerOf2(x), BitOperations.RoundUpToPowerOf2((uint)x)),
            Integers(BinaryPrimitives.ReverseEndianness(x), BitOperations.Crc32C((uint)i, x)));
    });

    [Fact]
    public void Conversions() => AgreeOn<OverflowException>(i =>
        Fold(Convert.ToInt32(Plain(i, 1)), Convert.ToByte(i * 2.5), Convert.ToInt64(i * 1.5m),
            Flag(Convert.ToBoolean(i))));

    [Fact]
    public void Characters() => Agree(i =>
    {
        char letter = (char)i;
        return Flags(char.IsAsciiDigit(letter), char.IsAsciiLetter(letter), char.IsAsciiHexDigit(letter),
            char.IsControl(letter),
            char.IsDigit(letter), char.IsLetter(letter), char.IsUpper(letter), char.IsWhiteSpace((char)(i * 64)));
    });

    [Fact]
    public void DatesAndDurations() => Agree(i =>
    {
        DateTime date = new DateTime(2000 + i, 1 + (i % 12), 28).AddDays(i * 1.5).AddMonths(i);
        TimeSpan age = date - new DateTime(1999, 12, 31) + TimeSpan.FromMinutes(i);
        return Fold(date.Year, date.DayOfYear, (int)date.DayOfWeek, age.Hours, Bits(age.TotalDays));
    });

    private static Int128 Wide(int i) => new((ulong)Left(i), (ulong)Right(i));

    private static long Members<T>(T x, T y, int i)
        where T : IBinaryInteger<T>, IMinMaxValue<T>
    {
        (T quotient, T remainder) = T.DivRem(x, y | T.One);
        return Fold(
            Integers(quotient, remainder, T.PopCount(x), T.LeadingZeroCount(x), T.TrailingZeroCount(x),
                T.Log2(x & T.MaxValue)),
            Integers(T.RotateLeft(x, i), T.RotateRight(x, i), x >>> i, T.Min(x, y), T.MaxMagnitude(x, y),
                T.MinMagnitude(x, y)),
            Integers(T.Clamp(x, T.Zero, T.CreateChecked(100)), T.CopySign(x | T.One, y), T.Abs(x | T.One)),
            Flags(T.IsPow2(x), T.IsEvenInteger(x), T.IsNegative(x), x.Equals(y)),
            Fold(T.Sign(x), x.CompareTo(y), x.GetShortestBitLength(), int.CreateSaturating(x)),
            Reals(float.CreateChecked(x), double.CreateChecked(x)));
    }
}
