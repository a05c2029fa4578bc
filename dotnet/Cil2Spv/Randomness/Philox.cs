namespace Cil2Spv.Randomness;

/// <summary>Philox4x32-10, from Salmon and others, "Parallel Random Numbers: As Easy as 1, 2, 3" (2011).</summary>
internal struct Philox
{
    private uint a, b, c, d, lowKey, highKey;

    /// <summary>The four words for a counter of 128 bits.</summary>
    public static (uint, uint, uint, uint) Block(ulong key, ulong lowCounter, ulong highCounter)
    {
        var state = new Philox
        {
            a = (uint)lowCounter,
            b = (uint)(lowCounter >> 32),
            c = (uint)highCounter,
            d = (uint)(highCounter >> 32),
            lowKey = (uint)key,
            highKey = (uint)(key >> 32),
        };
        state.FiveRounds();
        state.FiveRounds();
        return (state.a, state.b, state.c, state.d);
    }

    // Without a loop, the round keys are worked out once and some drivers count no iterations.
    private void FiveRounds()
    {
        Round();
        Round();
        Round();
        Round();
        Round();
    }

    private void Round()
    {
        ulong first = 0xD2511F53UL * a, second = 0xCD9E8D57UL * c;
        (a, b, c, d) =
            ((uint)(second >> 32) ^ b ^ lowKey, (uint)second, (uint)(first >> 32) ^ d ^ highKey, (uint)first);
        lowKey += 0x9E3779B9;
        highKey += 0xBB67AE85;
    }
}
