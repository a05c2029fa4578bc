namespace Cil2Spv.Device;

/// <summary>
/// What a kernel gets in place of a <see cref="Random"/> of the host. The compiler makes one for each work item, and
/// calls <see cref="Start"/> instead of a constructor.
/// </summary>
internal sealed class WorkItemRandom : Random
{
    private GpuRandom generator;

    // Odd multipliers give each row a key of its own.
    public void Start(ulong seed) => generator = new GpuRandom(
        seed + ((ulong)WorkItem.Y * 0x9E3779B97F4A7C15) + ((ulong)WorkItem.Z * 0xBB67AE8584CAA73B),
        WorkItem.X);

    public override int Next() => generator.Next();

    public override int Next(int maxValue) => generator.Next(maxValue);

    public override int Next(int minValue, int maxValue) => generator.Next(minValue, maxValue);

    public override long NextInt64() => (long)NextBelow(long.MaxValue);

    public override long NextInt64(long maxValue)
    {
        ArgumentOutOfRangeException.ThrowIfNegative(maxValue);
        return (long)NextBelow((ulong)maxValue);
    }

    public override long NextInt64(long minValue, long maxValue)
    {
        ArgumentOutOfRangeException.ThrowIfGreaterThan(minValue, maxValue);
        return minValue + (long)NextBelow((ulong)(maxValue - minValue));
    }

    public override float NextSingle() => generator.NextSingle();

    public override double NextDouble() => generator.NextDouble();

    public override void NextBytes(byte[] buffer)
    {
        ArgumentNullException.ThrowIfNull(buffer);
        NextBytes(buffer.AsSpan());
    }

    public override void NextBytes(Span<byte> buffer)
    {
        uint word = 0;
        for (int index = 0; index < buffer.Length; index++)
        {
            word = index % 4 == 0 ? generator.NextUInt32() : word >> 8;
            buffer[index] = (byte)word;
        }
    }

    // As GpuRandom does it for 32 bits.
    private ulong NextBelow(ulong bound)
    {
        ulong high, low;
        do
        {
            high = Math.BigMul(generator.NextUInt64(), bound, out low);
        }
        while (low < bound && low < (0 - bound) % bound);
        return high;
    }
}
