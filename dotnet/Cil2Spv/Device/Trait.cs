namespace Cil2Spv.Device;

/// <summary>Mirrors <c>c2s_trait</c>.</summary>
internal enum Trait
{
    CutsLoops,
    ExactDivide32,
    ExactDivide64,
    ExactSqrt32,
    ExactSqrt64,
    FusedFma32,
    FusedFma64,
    Lavapipe,
    FlushingFma32,
    FineEstimates32,
    ExactAbs,
}
