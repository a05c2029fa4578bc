using System.Numerics;
using static Cil2Spv.Language.Tests.Cooperation;

namespace Cil2Spv.Language.Tests;

public class GroupTests
{
    [Theory, OnBoth]
    public void PlacesCountFromTheStartOfTheLaunch(bool cpu)
    {
        var places = new (int, int, int)[40];
        On(cpu).For(-7, 33, [GpuKernel(GroupSize = [10])] (int i) =>
            places[i + 7] = (Workgroup.Index, Workgroup.LocalIndex, Workgroup.Size));
        Assert.Equal(Count(40).Select(i => (i / 10, i % 10, 10)), places);

        var cells = new (int, int, int, int, int)[4, 6, 10];
        On(cpu).For3D(4, 6, 10, [GpuKernel(GroupSize = [2, 3, 5])] (int z, int y, int x) =>
            cells[z, y, x] =
                (Workgroup.Index, Workgroup.LocalIndex, Workgroup.LocalZ, Workgroup.LocalY, Workgroup.LocalX));
        Assert.Equal((7, 26, 1, 2, 1), cells[3, 5, 6]);
        Assert.Equal(240, cells.Cast<(int, int, int, int, int)>().DistinctBy(cell => (cell.Item1, cell.Item2)).Count());
    }

    [Fact]
    public void GroupsAreNumberedAcrossDispatches()
    {
        const int Groups = 140_000;
        int[] numbers = new int[Groups];
        TestDevice.For(5L, 5L + 2 * Groups, [GpuKernel(GroupSize = [2])] (long i) =>
        {
            if (Workgroup.LocalIndex == 1) numbers[Workgroup.Index] = (int)(i - 5) / 2;
        });
        Assert.Equal(Count(Groups), numbers);
    }

    [Theory, OnBoth]
    public void PartOfAGroupIsRefused(bool cpu)
    {
        int[] values = new int[20];
        Assert.Throws<ArgumentException>(() =>
            On(cpu).For(0, 20, [GpuKernel(GroupSize = [8])] (int i) => values[i] = Workgroup.Size));
        Assert.Equal(new int[20], values);
        On(cpu).For(0, 20, [GpuKernel(GroupSize = [8])] (int i) => values[i] = i);
        Assert.Equal(Count(20), values);
    }

    [Theory, OnBoth]
    public void TheSizeMayComeFromADelegate(bool cpu)
    {
        static void Launch(GpuDevice device, int[] results, [GpuKernel] Func<int, int> body) =>
            device.For(0, results.Length, i => results[i] = body(i));

        int[] values = new int[24];
        Launch(On(cpu), values, [GpuKernel(GroupSize = [4])] (int i) => Mirror(Workgroup.Shared<int>(4), i));
        Assert.Equal(Count(24).Chunk(4).SelectMany(Enumerable.Reverse), values);
        Launch(On(cpu), values, [GpuKernel(GroupSize = [6])] (int i) => Mirror(Workgroup.Shared<int>(6), i));
        Assert.Equal(Count(24).Chunk(6).SelectMany(Enumerable.Reverse), values);
    }

    [Theory, OnBoth]
    public void SharedMemoryHoldsAnyStruct(bool cpu)
    {
        var results = new (byte, short, double, Vector3, decimal, (byte, long))[26];
        On(cpu).For(0, 26, [GpuKernel(GroupSize = [13])] (int i) => results[i] = (
            Mirror(Workgroup.Shared<byte>(13), (byte)(i + 200)),
            Mirror(Workgroup.Shared<short>(13), (short)-i),
            Mirror(Workgroup.Shared<double>(13), i / 4.0),
            Mirror(Workgroup.Shared<Vector3>(13), new Vector3(i, 1, -i)),
            Mirror(Workgroup.Shared<decimal>(13), i),
            Mirror(Workgroup.Shared<(byte, long)>(13), ((byte)i, (long)i << 40))));
        Assert.Equal(
            Count(26).Chunk(13).SelectMany(Enumerable.Reverse).Select(i =>
                ((byte)(i + 200), (short)-i, i / 4.0, new Vector3(i, 1, -i), (decimal)i, ((byte)i, (long)i << 40))),
            results);
    }

    [Theory, OnBoth]
    public void WhatAGroupLeavesUnwrittenIsZero(bool cpu)
    {
        int[] sums = new int[64 * 8];
        On(cpu).For(0, sums.Length, [GpuKernel(GroupSize = [8])] (int i) =>
        {
            Span<int> almost = Workgroup.Shared<int>(9), some = Workgroup.Shared<int>(8);
            Span<int> large = Workgroup.Shared<int>(301);
            int local = Workgroup.LocalIndex, sum = 0;
            almost[local] = 1;
            if (local != Workgroup.Index % 8) some[local] = 10;
            Workgroup.Barrier();
            foreach (int value in almost) sum += value;
            foreach (int value in some) sum += value;
            foreach (int value in large) sum += value;
            Workgroup.Barrier();
            almost[local + 1] = some[local] = 1000;
            for (int k = local; k < large.Length; k += 8) large[k] = 1000;
            sums[i] = sum;
        });
        Assert.All(sums, sum => Assert.Equal(78, sum));
    }

    [Theory, OnBoth]
    public void AReferenceMayPointIntoAnyMemory(bool cpu)
    {
        int[] values = new int[12], results = new int[12];
        On(cpu).For(0, 12, [GpuKernel(GroupSize = [6])] (int i) =>
        {
            Span<int> first = Workgroup.Shared<int>(6), second = Workgroup.Shared<int>(6), own = stackalloc int[6];
            Span<int> chosen = (i % 4) switch { 0 => first, 1 => second, 2 => own, _ => values.AsSpan(i / 6 * 6) };
            int local = Workgroup.LocalIndex;
            chosen[local] = i + 1;
            Workgroup.Barrier();
            results[i] = first[local] + 100 * second[local] + 10_000 * own[local] + 1_000_000 * values[i];
        });
        Assert.Equal(Count(12).Select(i => (i + 1) * (int)Math.Pow(100, i % 4)), results);
    }

    [Theory, OnBoth]
    public void BarriersMayDependOnWhatTheGroupAgreesOn(bool cpu)
    {
        int[] rounds = [3, 0, 5, 1], results = new int[40];
        On(cpu).For(0, 40, [GpuKernel(GroupSize = [8])] (int i) =>
        {
            Span<int> ring = Workgroup.Shared<int>(8), left = Workgroup.Shared<int>(1);
            if (i - Workgroup.LocalIndex >= 32) return;
            int value = i;
            for (int round = 0; round < rounds[Workgroup.Index]; round++) value = Rotate(ring, value);
            if (Workgroup.LocalIndex == 3) left[0] = 2;
            Workgroup.Barrier();
            while (left[0] > 0)
            {
                value = Rotate(ring, value);
                if (Workgroup.LocalIndex == 5) left[0]--;
                Workgroup.Barrier();
            }

            results[i] = value;
        });
        Assert.Equal(Count(40).Select(i => i < 32 ? i / 8 * 8 + (i + rounds[i / 8] + 2) % 8 : 0), results);
    }

    [Theory, OnBoth]
    public void ABarrierOrdersAccessesToArraysThatAreOne(bool cpu)
    {
        int[] source = Count(64), target = source;
        On(cpu).For(0, 64, [GpuKernel(GroupSize = [32])] (int i) =>
        {
            for (int round = 0; round < 3; round++)
            {
                int next = source[Workgroup.Index * 32 + (i + 1) % 32];
                Workgroup.Barrier();
                target[i] = next;
                Workgroup.Barrier();
            }
        });
        Assert.Equal(Count(64).Select(i => i / 32 * 32 + (i + 3) % 32), source);
    }

    [Theory, OnBoth]
    public void AnUnevenLoopMayOpenALoopWithBarriers(bool cpu)
    {
        int[] counts = new int[32], sums = new int[32], rounds = [3];
        On(cpu).For(0, 32, [GpuKernel(GroupSize = [16])] (int i) =>
        {
            Span<int> ring = Workgroup.Shared<int>(16);
            int round = 0;
            do
            {
                do counts[i]++;
                while (counts[i] % (i + 1) != 0);
                sums[i] += Rotate(ring, counts[i]);
            }
            while (++round < rounds[0]);
        });
        Assert.Equal(Count(32).Select(i => 6 * (i / 16 * 16 + (i + 1) % 16 + 1)), sums);
    }

    [Fact]
    public void TooMuchSharedMemoryIsRefused()
    {
        int[] values = new int[4];
        var error = Assert.Throws<GpuException>(() => TestDevice.For(0, 4, [GpuKernel(GroupSize = [4])] (int i) =>
            values[i] = Mirror(Workgroup.Shared<int>(1 << 20), i)));
        Assert.Contains("shared memory", error.Message);
    }

    [Fact]
    public void TheHostHasNoGroup() => Assert.Throws<InvalidOperationException>(Workgroup.Barrier);

    static T Mirror<T>(Span<T> shared, T value)
    {
        shared[Workgroup.LocalIndex] = value;
        Workgroup.Barrier();
        return shared[Workgroup.Size - 1 - Workgroup.LocalIndex];
    }
}
