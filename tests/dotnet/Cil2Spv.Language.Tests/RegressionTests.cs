namespace Cil2Spv.Language.Tests;

/// <summary>Faults that the differential tester found, shrunk.</summary>
public class RegressionTests
{
    // At -O0, lavapipe 22 finds zeros that the compiler does not, and then takes 0 - x for -x and 0 / x for 0.
    [Fact]
    public void ZerosFromALocalArray() => Agree(i =>
    {
        Span<float> zeros = stackalloc float[5];
        return FoldReals(zeros[1] - (float)Y(i), zeros[2] / zeros[3], zeros[i & 3]);
    });

    [Fact]
    public void LongDivisionsSideBySide() => Agree(i =>
    {
        long a = Left(i), b = Right(i) | 2;
        return Fold(Fold(a / 16, (a + 1) / 16, (a + 2) / -7, (a + 3) % 1_000_003), Fold(a / b, (a >> 1) / b, a % b));
    });

    [Fact]
    public void UnsignedLongDivisionsByConstants() => Agree(i =>
    {
        ulong a = (ulong)Left(i) + (ulong)Right(i);
        return Fold((long)(a / 3), (long)(a / 7), (long)(a % ulong.MaxValue), (long)(a / 0x8000_0000_0000_0001));
    });

    [Fact]
    public void ThreeWayComparisonBesideALongDivision() => Agree(i =>
    {
        ulong a = (ulong)Left(i), b = (ulong)Right(i);
        return (long)(a / (b | 1)) + a.CompareTo(b);
    });
}
