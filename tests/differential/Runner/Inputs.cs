namespace Differential;

/// <summary>
/// The rows that every method runs on. Element 0 takes the result; the method reads and writes the rest.
/// </summary>
public static class Inputs
{
    public const int RowLength = 8;

    public static readonly long[] Edges =
    [
        0, 1, -1, 2, 31, 32, 63, 64, 127, 128, -128, 255, 256, 32767, -32768, 65535, 16777217, int.MaxValue,
        int.MinValue, uint.MaxValue, 1L << 32, (1L << 53) + 1, long.MaxValue, long.MinValue,
        long.MinValue + (1L << 39) + 1,
        // The bits of NaN, infinities and 1.5 as floats and as doubles
        0x7fc00000, 0x7f800000, 0xff800000, 0x3fc00000, 0x7ff8L << 48, 0x7ffL << 52, -1L << 52, 0x3ff8L << 48,
    ];

    internal static readonly long[][] Rows = MakeRows(new Random(1));

    // The first rows hold only small numbers, so that checked arithmetic also succeeds.
    static long[][] MakeRows(Random random) =>
    [
        .. Enumerable.Range(0, 24).Select(row => Enumerable.Range(0, RowLength).Select(_ =>
            (row < 8 ? row % 2 : random.Next(5)) switch
            {
                0 => random.Next(1, 12),
                1 => random.Next(-100, 100),
                2 => random.NextInt64(long.MinValue, long.MaxValue) >> random.Next(48),
                _ => Edges[random.Next(Edges.Length)],
            }).ToArray()),
    ];
}
