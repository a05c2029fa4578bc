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
}
