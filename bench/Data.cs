namespace Bench;

/// <summary>Makes inputs and checks results.</summary>
static class Data
{
    /// <summary>Numbers that lie evenly between the bounds, the same on every run.</summary>
    public static float[] Noise(int count, uint seed, float low = 0, float high = 1)
    {
        float[] numbers = new float[count];
        ulong state = seed;
        foreach (ref float number in numbers.AsSpan())
        {
            state = Advance(state);
            number = low + (high - low) * (state >> 40) / (1 << 24);
        }
        return numbers;
    }

    /// <summary>The next state of Knuth's linear congruential generator, whose upper bits look random.</summary>
    public static ulong Advance(ulong state) => state * 6364136223846793005 + 1442695040888963407;

    /// <summary>Positions spread over a range, with both of its ends.</summary>
    public static int[] Samples(int count)
    {
        var random = new Random(1);
        return [0, count - 1, .. Enumerable.Range(0, 1000).Select(_ => random.Next(count))];
    }

    public static bool Near(double expected, double actual, double tolerance) =>
        Math.Abs(expected - actual) <= tolerance * Math.Max(1, Math.Abs(expected));

    public static void Verify(bool right, string who)
    {
        if (!right) throw new InvalidDataException($"{who} gave a wrong result");
    }
}
