namespace Cil2Spv.Device;

/// <summary>The drivers that tests run over. Their estimates are as far off as Vulkan allows.</summary>
public enum Driver
{
    /// <summary>Divides, takes roots and fuses exactly.</summary>
    Exact,

    /// <summary>Fuses multiply-add, and has no other trait.</summary>
    Fused,

    /// <summary>Has no trait, and computes double estimates in single precision.</summary>
    Plain,

    /// <summary>Like NVIDIA's: its estimates are fine, but they and its float multiply-add flush subnormals.</summary>
    Flushing,
}

/// <summary>Stands in for the device's instructions on the calling thread.</summary>
internal static class Hardware
{
    private const float Undefined = 7;

    [ThreadStatic]
    private static Driver driver;

    [ThreadStatic]
    private static double error;

    public static bool IsFastMath => false;

    /// <param name="kind">What the driver does exactly.</param>
    /// <param name="share">The error of estimates, from -1 to 1 times what is allowed.</param>
    public static void Simulate(Driver kind, double share = 0) => (driver, error) = (kind, share);

    public static bool Has(Trait trait) => trait switch
    {
        Trait.FusedFma32 or Trait.FusedFma64 => driver != Driver.Plain,
        Trait.FlushingFma32 or Trait.FineEstimates32 => driver == Driver.Flushing,
        Trait.ExactSqrt32 => driver == Driver.Exact,
        _ => driver is Driver.Exact or Driver.Flushing,
    };

    public static float Divide(float a, float b) => Has(Trait.ExactDivide32) ? a / b : Estimate((double)a / b, 2.5);

    public static double Divide(double a, double b) => Has(Trait.ExactDivide64) ? a / b : Estimate(a / b, 2.5);

    public static float Sqrt(float x) => Has(Trait.ExactSqrt32) ? MathF.Sqrt(x) : Estimate(Math.Sqrt(x), 4);

    public static double Sqrt(double x) => Has(Trait.ExactSqrt64) ? Math.Sqrt(x) : Estimate(Math.Sqrt(x), 4);

    public static float InverseSqrt(float x) =>
        Has(Trait.FineEstimates32) ? (float)(1 / Math.Sqrt(Flush(x)))
        : x > 0 ? Estimate(1 / Math.Sqrt(x), 2)
        : Undefined;

    public static double InverseSqrt(double x) => Estimate(1 / Math.Sqrt(x), 2);

    public static float MultiplyAdd(float a, float b, float c) =>
        Has(Trait.FusedFma32) ? Flush(MathF.FusedMultiplyAdd(Flush(a), Flush(b), Flush(c))) : (a * b) + c;

    public static double MultiplyAdd(double a, double b, double c) =>
        Has(Trait.FusedFma64) ? Math.FusedMultiplyAdd(a, b, c) : (a * b) + c;

    public static float Exp2(float x) => float.Exp2(x);

    public static float Log2(float x) => MathF.Log2(Flush(x));

    public static float Sin(float x) => MathF.Sin(x);

    public static float Cos(float x) => MathF.Cos(x);

    private static float Flush(float x) => Has(Trait.FlushingFma32) && float.IsSubnormal(x) ? x * 0 : x;

    private static float Estimate(double truth, double allowedUlps)
    {
        if (!float.IsNormal((float)truth))
        {
            return (float)truth;
        }
        double ulp = BitConverter.Int64BitsToDouble(BitConverter.DoubleToInt64Bits(truth) & (0x7FFL << 52)) / (1 << 23);
        float estimate = (float)(truth + (error * allowedUlps * ulp));
        return Math.Abs(estimate - truth) <= allowedUlps * ulp ? estimate
            : estimate > truth ? MathF.BitDecrement(estimate) : MathF.BitIncrement(estimate);
    }
}
