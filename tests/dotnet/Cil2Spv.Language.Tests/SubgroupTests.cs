using System.Numerics;
using static Cil2Spv.Language.Tests.Cooperation;

namespace Cil2Spv.Language.Tests;

public class SubgroupTests
{
    [Theory, OnBoth]
    public void CombinesEveryKindOfNumber(bool cpu)
    {
        int[] noise = [.. Count(128).Select(i => i * 7919 % 201 - 100)];
        Combines(On(cpu), noise);
        Combines(On(cpu), [.. noise.Select(value => (uint)value)]);
        Combines(On(cpu), [.. noise.Select(value => value * 0x1_0000_0003)]);
        Combines(On(cpu), [.. noise.Select(value => (ulong)value << 29)]);
        Combines(On(cpu), [.. noise.Select(value => value / 8f)]);
        Combines(On(cpu), [.. noise.Select(value => value / 8.0)]);
        Combines(On(cpu), [.. noise.Select(value => (sbyte)value)]);
        Combines(On(cpu), [.. noise.Select(value => (Int128)value << 60)]);
    }

    [Fact]
    public void MinimaKeepNaNAndTheSignOfZero()
    {
        float[] values = [.. Count(256).Select(i => i == 3 ? float.NaN : i == 70 ? -float.NaN : i % 2 == 0 ? 0f : -0f)];
        var results = new (float Min, float Max)[256];
        TestDevice.For(0, 256, i => results[i] = (Subgroup.Min(values[i]), Subgroup.Max(values[i])));
        Assert.Equal(
            from lanes in values.Chunk(SizeOn(TestDevice))
            from lane in lanes
            select $"{(lanes.Aggregate(Math.Min), lanes.Aggregate(Math.Max))}",
            results.Select(result => $"{result}"));
    }

    [Theory, OnBoth]
    public void ShufflesStructsAmongNeighboursInAnyShapeOfGroup(bool cpu)
    {
        int size = SizeOn(On(cpu));
        var results = new (byte, double, short)[32, 6];
        On(cpu).For2D(32, 6, [GpuKernel(GroupSize = [32, 6])] (int y, int x) =>
            results[y, x] = Subgroup.Shuffle(((byte)x, (double)y, (short)-Workgroup.LocalIndex), Subgroup.Lane - 1));
        Assert.Equal(
            Count(192).Select(i => i / size * size + (i + size - 1) % size)
                .Select(i => ((byte)(i % 6), (double)(i / 6), (short)-i)),
            results.Cast<(byte, double, short)>());
    }

    [Theory, OnBoth]
    public void AnOperationCoversTheLanesThatReachIt(bool cpu)
    {
        int[] counts = [.. Count(100).Select(i => i * 5 % 7)];
        var results = new (int, int, bool, bool)[100];
        On(cpu).For(0, 100, i =>
        {
            int inside = 0;
            for (int round = 0; round < counts[i]; round++) inside += BitOperations.PopCount(Subgroup.Ballot(true));
            results[i] = (inside, Subgroup.Sum(1), Subgroup.All(counts[i] > 0), Subgroup.Any(counts[i] == 6));
        });
        Assert.Equal(
            from lanes in counts.Chunk(SizeOn(On(cpu)))
            from count in lanes
            select (lanes.Sum(other => Math.Min(other, count)), lanes.Length, !lanes.Contains(0), lanes.Contains(6)),
            results);
    }

    static int SizeOn(GpuDevice device)
    {
        int[] size = [0];
        device.For(0, 1, i => size[i] = Subgroup.Size);
        return size[0];
    }

    static void Combines<T>(GpuDevice device, T[] values) where T : unmanaged, INumber<T>
    {
        static T Sum(T[] some) => some.Aggregate(T.Zero, (left, right) => left + right);

        T[] results = new T[5 * values.Length];
        device.For(0, values.Length, [GpuKernel(GroupSize = [64])] (int i) =>
        {
            results[5 * i] = Subgroup.Sum(values[i]);
            results[5 * i + 1] = Subgroup.InclusiveSum(values[i]);
            results[5 * i + 2] = Subgroup.ExclusiveSum(values[i]);
            results[5 * i + 3] = Subgroup.Min(values[i]);
            results[5 * i + 4] = Subgroup.Max(values[i]);
        });
        Assert.Equal(
            from lanes in values.Chunk(SizeOn(device))
            from lane in Count(lanes.Length)
            from result in (T[])[Sum(lanes), Sum(lanes[..(lane + 1)]), Sum(lanes[..lane]), lanes.Min(), lanes.Max()]
            select result,
            results);
    }
}
