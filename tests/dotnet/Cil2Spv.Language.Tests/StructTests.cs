using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Cil2Spv.Language.Tests;

/// <summary>Structs, records, tuples, nullables and generics.</summary>
public class StructTests
{
    interface IShape
    {
        static abstract int Corners { get; }

        int Grow();
    }

    struct Square(int side) : IShape
    {
        public int Side = side;

        public static int Corners => 4;

        public int Grow() => ++Side * Side;
    }

    readonly record struct Money(long Cents, byte Currency) : IAdditionOperators<Money, Money, Money>
    {
        public static Money operator +(Money a, Money b) => a with { Cents = a.Cents + b.Cents };
    }

    record struct Range<T>(T Low, T High);

    [StructLayout(LayoutKind.Sequential, Pack = 1)]
    record struct Header(byte Kind, long Length, short Check);

    [StructLayout(LayoutKind.Explicit)]
    struct Word
    {
        [FieldOffset(0)] public float Real;
        [FieldOffset(0)] public uint Bits;
        [FieldOffset(2)] public short Upper;
    }

    static long GrowTwice<T>(T shape) where T : IShape => shape.Grow() + shape.Grow() * T.Corners;
    static T Triple<T>(T value) where T : IAdditionOperators<T, T, T> => value + value + value;
    static T Fresh<T>() where T : new() => new();
    static long Describe<T>(T value) =>
        value is int number ? number : typeof(T) == typeof(float) ? (long)(float)(object)value! : -1;

    [Fact]
    public void CopiesAreIndependent() => Agree(i =>
    {
        Square first = new(i), second = first;
        second.Grow();
        return Fold(GrowTwice(first), first.Side, second.Side);
    });

    [Fact]
    public void Records() => Agree(i =>
    {
        Range<Money> range = new(new(i % 3, 1), new(i, 2));
        (Money low, Money high) = range with { High = Triple(range.Low) };
        return Fold(high.Cents, Flag(low == high), Flag(range == new Range<Money>(low, new(7, 2))));
    });

    [Fact]
    public void Tuples() => Agree(i =>
    {
        (byte Small, double Real, (int, long) Inner) tuple = ((byte)i, i / 2.0, (i % 4, -i));
        (tuple.Inner.Item1, tuple.Small) = (tuple.Small, (byte)tuple.Inner.Item1);
        return Fold(tuple.Small, Bits(tuple.Real), Flag(tuple.Inner == (9, -9)), Flag(tuple.Inner.Equals((5, -5L))));
    });

    [Fact]
    public void Nullables() => Agree(i =>
    {
        int? some = i % 3 == 0 ? null : i;
        Money? money = i % 2 == 0 ? new Money(i, 0) : null;
        return Fold(some * 2 ?? -1, Flag(some > 50), money?.Cents ?? 5, money is { Cents: > 20 } ? 1 : 0);
    });

    [Fact]
    public void EmptyNullable() => AgreeOn<InvalidOperationException>(i => (i % 50 == 9 ? null : (int?)i)!.Value);

    [Fact]
    public void TypeTestsOnTypeParameters() =>
        Agree(i => Fold(Describe(i), Describe(i * 1.5f), Describe((short)i), Fresh<Square>().Side));

    [Fact]
    public void GenericConversions() =>
        Agree(i => Fold(byte.CreateSaturating(Left(i)), int.CreateSaturating(Y(i)), Triple((short)(i << 8))));

    [Fact]
    public void PackedLayout() => Agree(i =>
    {
        Span<Header> headers = [new(1, Left(i), 2), new((byte)i, Right(i), -3)];
        return Fold(MemoryMarshal.AsBytes(headers)[i % 22], headers[i % 2].Length);
    });

    [Fact]
    public void ExplicitLayout() => Agree(i =>
    {
        Word word = new() { Real = Plain(i, 0) };
        word.Upper ^= 0x80;
        return Fold(word.Bits, Bits(word.Real));
    });

    [Fact]
    public void Sizes() =>
        Agree(i => i + Fold(Unsafe.SizeOf<(byte, long, short)>(), Unsafe.SizeOf<(float, float, float)>(),
            Unsafe.SizeOf<Header>(), Unsafe.SizeOf<Money?>(), Unsafe.SizeOf<Range<Int128>>()));
}
