namespace Cil2Spv.Device;

/// <summary>
/// <c>Sqrt(x)</c> and <c>1 / Sqrt(x)</c> as the CLR rounds them, from an estimate of the inverse root and a fused
/// multiply-add. There is no branch, so that a driver can overlap the iterations of a loop. The tests try every
/// significand with every estimate that Vulkan allows.
/// </summary>
internal readonly struct Roots
{
    private const float TwoTo48 = 1L << 48;

    private readonly bool isScaled;
    private readonly float square;
    private readonly float estimate;

    // About -1 / (2 root). The signs are chosen to need few negations, each of which is an instruction.
    private readonly float slope;
    private readonly float root;

    /// <param name="x">The argument.</param>
    /// <param name="mayBeTiny">False if x is known to be zero or at least 2^-64 in magnitude.</param>
    public Roots(float x, bool mayBeTiny)
    {
        // The residual of a tiny square would be subnormal.
        isScaled = mayBeTiny & x < 1 / TwoTo48 / (1 << 16);
        square = isScaled ? x * (TwoTo48 * TwoTo48) : x;
        estimate = Hardware.InverseSqrt(square);
        slope = -0.5f * estimate;
        root = square * estimate;
        if (!Hardware.Has(Trait.FineEstimates32))
        {
            float error = Hardware.MultiplyAdd(root, slope, 0.5f);
            root = Hardware.MultiplyAdd(root, error, root);
            slope = Hardware.MultiplyAdd(slope, error, slope);
        }
        root = Hardware.MultiplyAdd(Hardware.MultiplyAdd(root, root, -square), slope, root);
    }

    public float Root
    {
        get
        {
            float result = isScaled ? root * (1 / TwoTo48) : root;
            return square == 0 | square == float.PositiveInfinity ? square : OrNaN(result);
        }
    }

    public float InverseRoot
    {
        get
        {
            // Two Newton steps round correctly, except for a root just below a power of two if the first one falls
            // short (Markstein, "IA-64 and elementary functions", 2000). The bias makes it overshoot.
            const float Bias = 1f / (1L << 38);
            float negative = -estimate;
            negative = Hardware.MultiplyAdd(Hardware.MultiplyAdd(root, negative, 1) + Bias, negative, negative);
            negative = Hardware.MultiplyAdd(Hardware.MultiplyAdd(root, negative, 1), negative, negative);
            negative = isScaled ? negative * TwoTo48 : negative;
            if (Hardware.Has(Trait.FineEstimates32))
            {
                return negative < 0 ? -negative : estimate;
            }
            return square == 0 ? MathF.CopySign(float.PositiveInfinity, square)
                : square == float.PositiveInfinity ? 0
                : OrNaN(-negative);
        }
    }

    private float OrNaN(float result) => Hardware.Has(Trait.FineEstimates32) | square > 0 ? result : float.NaN;
}
