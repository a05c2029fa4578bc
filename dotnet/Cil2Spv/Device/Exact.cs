namespace Cil2Spv.Device;

/// <summary>
/// The operations that IEEE 754 defines exactly and Vulkan does not. The compiler calls these for <c>/</c>,
/// <c>Sqrt</c>, <c>FusedMultiplyAdd</c> and <c>%</c>, so the first three have no checks, tables or loops.
/// Each takes the device's instruction where the driver is known to be exact, else a short corrected estimate for
/// ordinary operands, else <see cref="SoftFloat"/>. No path computes with a subnormal, which a driver may flush.
/// </summary>
internal static class Exact
{
    private const uint SingleSign = 0x8000_0000;
    private const uint SingleInfinity = 0x7F80_0000;
    private const uint TwoToMinus60 = (127 - 60) << 23;
    private const uint TwoTo60 = (127 + 60) << 23;

    public static float Divide(float a, float b)
    {
        if (Hardware.Has(Trait.ExactDivide32))
        {
            return Hardware.Divide(a, b);
        }
        if (Hardware.Has(Trait.FusedFma32) && IsModerate(a) & IsModerate(b) & !IsJustBelowPowerOfTwo(b))
        {
            return CorrectedQuotient(a, b);
        }
        return SoftFloat.Divide(Unpacked.From(a), Unpacked.From(b)).ToSingle();
    }

    public static double Divide(double a, double b) => Hardware.Has(Trait.ExactDivide64)
        ? Hardware.Divide(a, b)
        : SoftFloat.Divide(Unpacked.From(a), Unpacked.From(b)).ToDouble();

    public static float Sqrt(float x)
    {
        if (Hardware.Has(Trait.ExactSqrt32))
        {
            return Hardware.Sqrt(x);
        }
        if (!Hardware.Has(Trait.FusedFma32))
        {
            return SoftFloat.Sqrt(Unpacked.From(x)).ToSingle();
        }
        uint bits = BitConverter.SingleToUInt32Bits(x);
        if (bits - TwoToMinus60 < SingleInfinity - TwoToMinus60)
        {
            return CorrectedRoot(x);
        }
        // Times 2^128. A subnormal's bits count units of 2^-149.
        float scaled =
            bits < 1u << 23 ? (int)bits * (1f / (1 << 21)) : BitConverter.UInt32BitsToSingle(bits + (128u << 23));
        float special = bits > SingleSign ? float.NaN : x;
        return bits - 1 < TwoToMinus60 ? CorrectedRoot(scaled) * (1f / (1L << 32) / (1L << 32)) : special;
    }

    public static double Sqrt(double x) =>
        Hardware.Has(Trait.ExactSqrt64) ? Hardware.Sqrt(x) : SoftFloat.Sqrt(Unpacked.From(x)).ToDouble();

    public static float FusedMultiplyAdd(float a, float b, float c) => Hardware.Has(Trait.FusedFma32)
        ? Hardware.MultiplyAdd(a, b, c)
        : SoftFloat.MultiplyAdd(Unpacked.From(a), Unpacked.From(b), Unpacked.From(c)).ToSingle();

    public static double FusedMultiplyAdd(double a, double b, double c) => Hardware.Has(Trait.FusedFma64)
        ? Hardware.MultiplyAdd(a, b, c)
        : SoftFloat.MultiplyAdd(Unpacked.From(a), Unpacked.From(b), Unpacked.From(c)).ToDouble();

    public static float Remainder(float a, float b)
    {
        float dividend = MathF.Abs(a), divisor = MathF.Abs(b);
        if (Hardware.Has(Trait.FusedFma32) && IsModerate(a) & IsModerate(b) & dividend < divisor * (1 << 20))
        {
            // The rounded estimate is within 1 of the quotient, so what is left is exact and smaller than the divisor.
            float left = Hardware.MultiplyAdd(-MathF.Round(Hardware.Divide(dividend, divisor)), divisor, dividend);
            return dividend < divisor ? a : MathF.CopySign(left < 0 ? left + divisor : left, a);
        }
        return SoftFloat.Remainder(Unpacked.From(a), Unpacked.From(b)).ToSingle();
    }

    public static double Remainder(double a, double b)
    {
        double dividend = Math.Abs(a), divisor = Math.Abs(b);
        if (Hardware.Has(Trait.FusedFma64) && Hardware.Has(Trait.ExactDivide64)
            && dividend > 1e-100 & divisor > 1e-100 & divisor < 1e100 & dividend < divisor * (1L << 51))
        {
            double left = Hardware.MultiplyAdd(-Math.Round(Hardware.Divide(dividend, divisor)), divisor, dividend);
            return dividend < divisor ? a : Math.CopySign(left < 0 ? left + divisor : left, a);
        }
        return SoftFloat.Remainder(Unpacked.From(a), Unpacked.From(b)).ToDouble();
    }

    private static bool IsModerate(float x) =>
        (BitConverter.SingleToUInt32Bits(x) & ~SingleSign) - TwoToMinus60 < TwoTo60 - TwoToMinus60;

    private static bool IsJustBelowPowerOfTwo(float x) => (~BitConverter.SingleToUInt32Bits(x) & 0x7F_FFC0) == 0;

    // A quotient is at least 1/B of half an ULP away from a tie, where B is the divisor's integer significand. So the
    // last step rounds correctly if the reciprocal's relative error is below 1/B, which one Newton step achieves for
    // all but the largest 64 values of B. The seed avoids the division instruction, which strict rounding makes slow.
    private static float CorrectedQuotient(float a, float b)
    {
        float root = Hardware.InverseSqrt(MathF.Abs(b));
        float seed = root * MathF.CopySign(root, b);
        float reciprocal = Hardware.MultiplyAdd(Hardware.MultiplyAdd(-b, seed, 1), seed, seed);
        float quotient = a * seed;
        quotient = Hardware.MultiplyAdd(Hardware.MultiplyAdd(-b, quotient, a), reciprocal, quotient);
        return Hardware.MultiplyAdd(Hardware.MultiplyAdd(-b, quotient, a), reciprocal, quotient);
    }

    // This Newton step overshoots by at most a third of the least distance from a root to a tie, so it gives the
    // rounded root or the float below. Tuckerman's test tells which: x > root * next exactly when next is nearer.
    private static float CorrectedRoot(float x)
    {
        float inverse = Hardware.InverseSqrt(x);
        float root = x * inverse;
        root = Hardware.MultiplyAdd(Hardware.MultiplyAdd(-root, root, x), 0.5f * inverse, root);
        float next = BitConverter.UInt32BitsToSingle(BitConverter.SingleToUInt32Bits(root) + 1);
        return Hardware.MultiplyAdd(root, next, -x) < 0 ? next : root;
    }
}
