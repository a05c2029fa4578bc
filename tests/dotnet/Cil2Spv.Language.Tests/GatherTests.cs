namespace Cil2Spv.Language.Tests;

/// <summary>Loops whose checks are on what they load. One that went on after a fault would read far outside.</summary>
public class GatherTests
{
    static readonly int[] Starts = [.. Enumerable.Range(0, Items + 1).Select(row => 5 * row)];
    static readonly int[] Values = [.. Enumerable.Range(0, 50).Select(value => value * value)];
    static readonly int[] Columns =
        [.. Enumerable.Range(0, 5 * Items).Select(entry => entry % 83 == 0 ? 1 << 30 : entry * 7 % Values.Length)];

    [Fact]
    public void SparseRows() => AgreeOn<IndexOutOfRangeException>(i =>
    {
        long sum = 0;
        for (int j = Starts[i]; j < Starts[i + 1]; j++) sum += Values[Columns[j]];
        return sum;
    });

    [Fact]
    public void AFaultBeforeTheLoopWins() => AgreeOn<DivideByZeroException>(i =>
    {
        long sum = 100 / (i % 33);
        for (int j = Starts[i]; j < Starts[i + 1]; j++) sum += Values[Values[Columns[j]] % 51];
        return sum;
    });

    [Fact]
    public void AChainOfIndices() => AgreeOn<IndexOutOfRangeException>(i =>
    {
        int at = i;
        for (int step = 0; step < Starts[2]; step++) at = Columns[at] + step;
        return at;
    });

    [Fact]
    public void ProbesAroundABuffer()
    {
        using GpuBuffer<int> ring = TestDevice.Upload<int>(Values);
        int[] found = new int[Values.Length];
        Probe(0);
        Assert.Equal(Enumerable.Range(0, found.Length).Select(start => (start + 9) / 10 * 10 % 50), found);
        Assert.Throws<IndexOutOfRangeException>(() => Probe(-1));

        void Probe(int shift) => TestDevice.For(0, found.Length, i =>
        {
            int slot = (i + shift) % ring.Length;
            while (ring[slot] % 100 != 0) slot = (slot + 1) % ring.Length;
            found[i] = slot;
        });
    }

    [Fact]
    public void ProbesAroundARing() => Agree(i =>
    {
        int slot = i % Values.Length;
        while (Values[slot] % 100 != 0) slot = (slot + 1) % Values.Length;
        return slot;
    });
}
