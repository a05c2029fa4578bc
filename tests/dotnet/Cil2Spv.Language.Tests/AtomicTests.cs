using System.Runtime.CompilerServices;
using static Cil2Spv.Language.Tests.Cooperation;

namespace Cil2Spv.Language.Tests;

public class AtomicTests
{
    [Fact]
    public void EachGivesTheNewValueOfALocal() => Agree(i =>
    {
        (int small, ulong large, float single, double wide) = (i - 70, (ulong)i << 56, i / 4f, -i);
        return Atomic.Min(ref small, 3) + 7 * Atomic.Add(ref small, i) + (long)Atomic.Max(ref large, 1UL << 62)
            + (long)(4 * Atomic.Add(ref single, 0.5f)) + 1000 * (long)Atomic.Max(ref wide, -9.0) + small + (long)wide;
    });

    [Theory, OnBoth]
    public void NoChangeToABufferIsLost(bool cpu)
    {
        (int count, long lowest, uint highest, float single, double wide) = (0, 0, 0, 0, 0);
        float[] tickets = new float[500];
        On(cpu).For(0, 500, i =>
        {
            Atomic.Add(ref count, i);
            Atomic.Min(ref lowest, -((long)i << 33));
            Atomic.Max(ref highest, (uint)-i);
            tickets[i] = Atomic.Add(ref single, 0.5f);
            Atomic.Add(ref wide, i / 4.0);
        });
        Assert.Equal((124_750, -(499L << 33), uint.MaxValue), (count, lowest, highest));
        Assert.Equal((250f, 124_750 / 4.0), (single, wide));
        Assert.Equal(Count(500).Select(i => (i + 1) / 2f), tickets.Order());
    }

    [Theory, OnBoth]
    public void FloatExtremesAreThoseOfMath(bool cpu)
    {
        float[] values = [.. Count(64).Select(i => i == 9 ? float.NaN : i % 2 == 0 ? 0f : -0f)], found = [1, -1, 1, -1];
        On(cpu).For(0, 64, i =>
        {
            Atomic.Min(ref found[i / 32 * 2], values[i]);
            Atomic.Max(ref found[i / 32 * 2 + 1], values[i]);
        });
        Assert.True(float.IsNaN(found[0]) && float.IsNaN(found[1]));
        Assert.Equal([int.MinValue, 0], found[2..].Select(BitConverter.SingleToInt32Bits));
    }

    [Theory, OnBoth]
    public void NoChangeToSharedMemoryIsLost(bool cpu)
    {
        var results = new (int Count, float Sum, int Highest)[3];
        On(cpu).For(0, 96, [GpuKernel(GroupSize = [32])] (int i) =>
        {
            ref var totals = ref Workgroup.Shared<(int Count, float Sum, int Highest)>(1)[0];
            Interlocked.Increment(ref totals.Count);
            Atomic.Add(ref totals.Sum, 0.25f);
            Atomic.Max(ref totals.Highest, i);
            Workgroup.Barrier();
            if (Workgroup.LocalIndex == 0) results[Workgroup.Index] = totals;
        });
        Assert.Equal([(32, 8f, 31), (32, 8f, 63), (32, 8f, 95)], results);
    }

    [Theory, OnBoth]
    public void SharedMemoryMixesWidths(bool cpu)
    {
        var results = new (long Sum, double Half, int Count, short Last)[2];
        Exception? error = Record.Exception(() => On(cpu).For(0, 64, [GpuKernel(GroupSize = [32])] (int i) =>
        {
            ref var totals = ref Workgroup.Shared<(long Sum, double Half, int Count, short Last)>(1)[0];
            Atomic.Add(ref totals.Sum, 1L << 32);
            Atomic.Add(ref totals.Half, 0.5);
            Atomic.Add(ref totals.Count, -1);
            if (Workgroup.LocalIndex == 7) totals.Last = (short)-i;
            Workgroup.Barrier();
            if (Workgroup.LocalIndex == 0) results[Workgroup.Index] = totals;
        }));
        if (error is GpuException)
            Assert.Contains("64-bit atomics on shared memory", error.Message);
        else
            Assert.Equal([(1L << 37, 16.0, -32, (short)-7), (1L << 37, 16.0, -32, (short)-39)], results);
    }

    [Theory, OnBoth]
    public void TheLastToArriveSeesWhatAllHaveStored(bool cpu)
    {
        int[] parts = new int[3000], arrived = [0], total = [0];
        On(cpu).For(0, parts.Length, i =>
        {
            parts[i] = i;
            if (Interlocked.Increment(ref arrived[0]) < parts.Length) return;
            foreach (int part in parts) total[0] += part;
        });
        Assert.Equal(Count(3000).Sum(), total[0]);
    }

    [Theory, OnBoth]
    public void NarrowExchangesLeaveTheirNeighboursAlone(bool cpu)
    {
        bool[] visited = new bool[7];
        short[] counts = [1, 2, 3];
        StrongBox<bool>[] flags = [new(), new(), new()];
        int firsts = 0;
        On(cpu).For(0, 600, i =>
        {
            if (!Interlocked.Exchange(ref visited[i % 4 * 2], true)) Interlocked.Increment(ref firsts);
            if (!Interlocked.CompareExchange(ref flags[i % 2].Value, true, false)) Interlocked.Add(ref firsts, 10);
            for (short seen = 0, expected = -1; seen != expected;)
            {
                expected = seen;
                seen = Interlocked.CompareExchange(ref counts[1 + i % 2], (short)(expected - 1), expected);
            }
        });
        Assert.Equal([true, false, true, false, true, false, true], visited);
        Assert.Equal([true, true, false], flags.Select(flag => flag.Value));
        Assert.Equal([1, -298, -297], counts);
        Assert.Equal(24, firsts);
    }
}
