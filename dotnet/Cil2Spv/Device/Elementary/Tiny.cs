namespace Cil2Spv.Device;

/// <summary>
/// Keeps a function that is proportional to its argument near zero clear of a multiply-add that flushes subnormals: a
/// tiny argument grows by a power of two, and the result shrinks by as much.
/// </summary>
internal static class Tiny
{
    private const float Factor = 1L << 50;
    private const float Limit = 1 / Factor / (1L << 40);

    public static Real<float> Grow(float x) => IsTiny(x, 1) ? x * Factor : x;

    public static float Shrink(float x, Real<float> result) => ShrinkForQuotient(x, 1, result);

    /// <summary>For a function of y / x: what to use for x. Growing y could overflow.</summary>
    public static Real<float> GrowQuotient(float y, float x) => IsTiny(y, x) ? x * (1 / Factor) : x;

    public static float ShrinkForQuotient(float y, float x, Real<float> result) =>
        IsTiny(y, x) ? result.Value * (1 / Factor) : result.Value;

    private static bool IsTiny(float y, float x) => Hardware.Has(Trait.FlushingFma32) & MathF.Abs(y) < x * Limit;
}
