using System.Buffers.Binary;
using System.Numerics;

namespace Cil2Spv.Language.Tests;

/// <summary>The base library's own types and methods.</summary>
public class LibraryTests
{
    static decimal Money(long units, int i) =>
        new((int)units, (int)(units >> 32), i % 5 == 0 ? 77 : 0, units < 0, (byte)(i % 7));

    static long Digits(decimal value)
    {
        Span<int> parts = stackalloc int[4];
        decimal.GetBits(value, parts);
        return Fold(parts[0], parts[1], parts[2], parts[3]);
    }

    static long Halves(Int128 value) => Fold((long)(value >> 64), (long)value);
    static Vector3 Point(int i, int salt) => new(Plain(i, salt), Plain(i, salt + 1), Plain(i, salt + 2));
    static long Parts(Vector3 vector) => FoldReals(vector.X, vector.Y, vector.Z);

    [Fact]
    public void DecimalSums() =>
        Agree(i => Fold(Digits(Money(Left(i), i) + Money(Right(i), i / 7)), Flag(Money(Left(i), i) < 0.5m)));

    [Fact]
    public void DecimalProducts() =>
        AgreeOn<OverflowException>(i => Digits(Money(Left(i), i) * Money(Right(i), i / 7)));

    [Fact] public void DecimalQuotients() => AgreeOn<DivideByZeroException>(i => Digits(Money(Left(i), i) / Right(i)));
    [Fact] public void DecimalRounding() => Agree(i => Digits(decimal.Round(i * 0.125m, 2)));

    [Fact]
    public void DecimalConversions() =>
        Agree(i => Fold(Digits((decimal)Plain(i, 1)), (long)(i * 1.75m), Bits((double)(i * 0.01m))));

    [Fact]
    public void Halfs() => Agree(i =>
    {
        Half x = (Half)X(i), y = (Half)Plain(i, 3);
        return FoldReals((double)(x + y), (float)(x * y), (float)(y / x), (int)y, Flag(x < y));
    });

    [Fact]
    public void Int128Operators() => Agree(i =>
    {
        Int128 x = new((ulong)Left(i), (ulong)Right(i)), y = Right(i);
        return Fold(Halves(x + y), Halves(x * y), Halves(x >> i), Halves(-x << i), Flag(x > y), Bits((double)x));
    });

    [Fact]
    public void Int128Division() =>
        AgreeOn<DivideByZeroException>(i => Halves(new Int128((ulong)Left(i), 12345) / ((Int128)Right(i) << i % 50)));

    [Fact]
    public void ComplexNumbers() => Agree(i =>
    {
        Complex z = new(Plain(i, 1), Plain(i, 2)), w = Complex.Conjugate(z) * z / (z + Complex.ImaginaryOne) - 2;
        return FoldReals(w.Real, w.Imaginary);
    });

    [Fact]
    public void Vectors() => Agree(i =>
    {
        Vector3 a = Point(i, 0), b = Point(i, 5);
        return Fold(Parts(Vector3.Cross(a, b)), Parts(Vector3.Normalize(a) * 2 - Vector3.Max(a, b)),
            FoldReals(Vector3.Dot(a, b), new Vector4(a, 2).Length(), Vector2.Distance(new(a.X, a.Y), Vector2.One)));
    });

    // Small whole numbers give the same whether or not the CLR fuses.
    [Fact]
    public void MatricesAndQuaternions() => Agree(i =>
    {
        Matrix4x4 matrix = Matrix4x4.CreateScale(i + 1, 2, 3) * Matrix4x4.CreateTranslation(1, i, 5);
        Quaternion product = new Quaternion(1, i, 3, 4) * new Quaternion(5, 6, 7, i);
        return Fold(Parts(Vector3.Transform(new Vector3(1, 2, i), matrix)),
            FoldReals(Matrix4x4.Transpose(matrix).M24, product.W));
    });

    [Fact]
    public void SpanHelpers() => Agree(i =>
    {
        Span<int> items = [i % 7, 3, i % 5, 9, i % 3, 1];
        long before = Fold(items.IndexOf(1), Flag(items.Contains(4)), Flag(items[..2].SequenceEqual(items[2..4])));
        items.Sort();
        items[1..].Reverse();
        return Fold(before, items[0], items[1], items[3]);
    });

    [Fact]
    public void ByteOrder() => Agree(i =>
    {
        Span<byte> bytes = stackalloc byte[12];
        BinaryPrimitives.WriteInt64BigEndian(bytes[(i % 4)..], Left(i) + i);
        return BinaryPrimitives.ReadUInt32LittleEndian(bytes[5..]);
    });

    [Fact]
    public void TimeSpans() => Agree(i => (new TimeSpan(i, 30, 0) + TimeSpan.FromTicks(i)).Days);
}
