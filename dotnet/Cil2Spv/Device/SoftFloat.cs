using System.Numerics;

namespace Cil2Spv.Device;

/// <summary>
/// Correctly rounded arithmetic in integers, for both formats and all operands. It asks of the device only float
/// estimates of the accuracy that Vulkan promises. Residuals are small, so they are right although their terms wrap.
/// </summary>
internal static class SoftFloat
{
    private const int DigitBits = 18;

    public static Unpacked Divide(Unpacked a, Unpacked b)
    {
        bool negative = a.Negative != b.Negative;
        if (!a.IsFinite | !b.IsFinite | a.IsZero | b.IsZero)
        {
            bool invalid = a.IsNaN | b.IsNaN | (a.IsZero & b.IsZero) | (a.IsInfinite & b.IsInfinite);
            return invalid ? Unpacked.NaN
                : a.IsZero | b.IsInfinite ? Unpacked.Zero(negative)
                : Unpacked.Infinity(negative);
        }
        long divisor = (long)b.Significand, residual = (long)a.Significand;
        float scale = Hardware.Divide(1 << DigitBits, (float)divisor);
        long quotient = NextDigit(ref residual, divisor, scale);
        quotient = (quotient << DigitBits) + NextDigit(ref residual, divisor, scale);
        quotient = (quotient << DigitBits) + NextDigit(ref residual, divisor, scale);
        return new(negative, WithStickyBit(quotient, residual), a.Exponent - b.Exponent - (3 * DigitBits) - 1);
    }

    public static Unpacked Sqrt(Unpacked x)
    {
        if (!x.IsFinite | x.IsZero | x.Negative)
        {
            return x.Negative & !x.IsZero ? Unpacked.NaN : x;
        }
        long square = (long)x.Significand << (x.Exponent & 1);
        float inverse = Hardware.InverseSqrt((float)square);
        // Two Newton steps: to within 1 of sqrt(square) * 2^11, then of sqrt(square) * 2^27.
        long root = (long)(square * inverse * (1 << 11));
        root += (int)MathF.Round(((square << 22) - (root * root)) * inverse * (1f / (1 << 12)));
        root = (root << 16) + (int)MathF.Round(((square << 22) - (root * root)) * inverse * (1 << 4));
        return new(false, WithStickyBit(root, (square << 54) - (root * root)), (x.Exponent >> 1) - 28);
    }

    public static Unpacked MultiplyAdd(Unpacked a, Unpacked b, Unpacked c)
    {
        bool negative = a.Negative != b.Negative;
        if (!a.IsFinite | !b.IsFinite)
        {
            bool invalid = a.IsNaN | b.IsNaN | c.IsNaN | a.IsZero | b.IsZero | (c.IsInfinite & c.Negative != negative);
            return invalid ? Unpacked.NaN : Unpacked.Infinity(negative);
        }
        if (!c.IsFinite | a.IsZero | b.IsZero)
        {
            return c.IsZero ? Unpacked.Zero(negative & c.Negative) : c;
        }
        // Both terms start near bit 125, so bits fall off the end only when little can cancel.
        int productExponent = a.Exponent + b.Exponent - 20, addendExponent = c.Exponent - 72;
        int exponent = Math.Max(productExponent, addendExponent);
        ulong upper = Math.BigMul(a.Significand << 10, b.Significand << 10, out ulong lower);
        UInt128 product = ShiftRightSticky(new UInt128(upper, lower), exponent - productExponent);
        UInt128 addend = ShiftRightSticky(new UInt128(c.Significand << 8, 0), exponent - addendExponent);
        UInt128 sum = negative == c.Negative ? product + addend : product - addend;
        bool flipped = (long)(sum >> 64) < 0;
        sum = flipped ? -sum : sum;
        int excess = 64 - BitOperations.LeadingZeroCount((ulong)(sum >> 64));
        ulong significand = (ulong)ShiftRightSticky(sum, excess);
        return new(negative != flipped & significand != 0, significand, exponent + excess);
    }

    public static Unpacked Remainder(Unpacked a, Unpacked b)
    {
        if (!a.IsFinite | b.IsNaN | b.IsZero)
        {
            return Unpacked.NaN;
        }
        if (a.Exponent < b.Exponent)
        {
            return a;
        }
        long divisor = (long)b.Significand, residual = (long)a.Significand;
        float reciprocal = Hardware.Divide(1, (float)divisor);
        int distance = a.Exponent - b.Exponent;
        do
        {
            int step = Math.Min(distance, DigitBits);
            _ = NextDigit(ref residual, divisor, reciprocal * (1 << step), step);
            distance -= step;
        }
        while (distance > 0);
        return new(a.Negative, (ulong)(residual < 0 ? residual + divisor : residual), b.Exponent);
    }

    // One step of long division with a signed digit; scale is about 2^bits / divisor. It leaves |residual| < divisor.
    private static int NextDigit(ref long residual, long divisor, float scale, int bits = DigitBits)
    {
        int digit = (int)MathF.Round(residual * scale);
        residual = (residual << bits) - (digit * divisor);
        return digit;
    }

    // Twice a true value that lies less than 1 from the estimate, on the side of the residual's sign, rounded to odd.
    private static ulong WithStickyBit(long estimate, long residual) =>
        (ulong)((estimate << 1) + (residual > 0 ? 1 : 0) - (residual < 0 ? 1 : 0));

    private static UInt128 ShiftRightSticky(UInt128 value, int count)
    {
        count = Math.Min(count, 127);
        UInt128 kept = value >> count;
        return kept | (kept << count != value ? 1u : 0u);
    }
}
