namespace Cil2Spv.Device;

/// <summary>
/// The device's instructions across the lanes of a subgroup. The compiler replaces each member by IR operations; the
/// bodies here are those of a subgroup with one lane. Sums take 32- and 64-bit numbers, minima and maxima such
/// integers.
/// </summary>
internal static class Across
{
    public static int Size => 1;

    public static int Lane => 0;

    public static T Sum<T>(T value) => value;

    public static T InclusiveSum<T>(T value) => value;

    public static T ExclusiveSum<T>(T _)
        where T : unmanaged => default;

    public static T Min<T>(T value) => value;

    public static T Max<T>(T value) => value;

    public static T Shuffle<T>(T value, int _) => value;

    public static uint BallotLow(bool condition) => condition ? 1u : 0;

    public static uint BallotHigh(bool _) => 0;

    public static bool Any(bool condition) => condition;

    public static void Barrier() { }
}
