namespace Cil2Spv.Device;

/// <summary>
/// The device's own instructions, from which the other device code is built. The compiler replaces each member by one
/// IR operation; the bodies here give ideal results on the CLR.
/// </summary>
internal static class Hardware
{
    /// <summary>Whether the kernel being compiled has <c>FastMath</c> set.</summary>
    public static bool IsFastMath => false;

    /// <summary>What the driver is known to do. The untaken side of a test costs nothing at run time.</summary>
    /// <param name="trait">Must be a constant.</param>
    public static bool Has(Trait trait) => Enum.IsDefined(trait);

    public static float Divide(float a, float b) => a / b;

    public static double Divide(double a, double b) => a / b;

    public static float Sqrt(float x) => MathF.Sqrt(x);

    public static double Sqrt(double x) => Math.Sqrt(x);

    public static float InverseSqrt(float x) => 1 / MathF.Sqrt(x);

    public static double InverseSqrt(double x) => 1 / Math.Sqrt(x);

    /// <summary>Fused only where the driver has that trait.</summary>
    public static float MultiplyAdd(float a, float b, float c) => MathF.FusedMultiplyAdd(a, b, c);

    /// <summary>Fused only where the driver has that trait.</summary>
    public static double MultiplyAdd(double a, double b, double c) => Math.FusedMultiplyAdd(a, b, c);

    public static float Exp2(float x) => float.Exp2(x);

    public static float Log2(float x) => MathF.Log2(x);

    public static float Sin(float x) => MathF.Sin(x);

    public static float Cos(float x) => MathF.Cos(x);
}
