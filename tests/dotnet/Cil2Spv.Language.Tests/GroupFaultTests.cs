using static Cil2Spv.Language.Tests.Cooperation;

namespace Cil2Spv.Language.Tests;

/// <summary>Work item 45 fails, in the second of three groups.</summary>
public class GroupFaultTests
{
    static int[] Divisors => [.. Count(96).Select(i => i == 45 ? 0 : 1)];

    [Theory, OnBoth]
    public void TheGroupStopsBeforeItMissesAValue(bool cpu)
    {
        int[] divisors = Divisors, results = new int[96];
        Fails<DivideByZeroException>(() => On(cpu).For(0, 96, [GpuKernel(GroupSize = [32])] (int i) =>
            results[i] = divisors[Rotate(Workgroup.Shared<int>(32), 1 / divisors[i]) - 1]));
        Assert.Equal(new int[32], results[32..64]);
    }

    [Theory, OnBoth]
    public void ALongLoopIsLeftTogether(bool cpu)
    {
        int[] divisors = Divisors, results = new int[96];
        Fails<DivideByZeroException>(() => On(cpu).For(32, 64, [GpuKernel(GroupSize = [32])] (int i) =>
        {
            Span<int> ring = Workgroup.Shared<int>(32);
            for (int round = 0, value = i; round < int.MaxValue; round++)
                results[i] = value = Rotate(ring, round == 3 ? value / divisors[i] : value) + 1;
        }));
        Assert.Equal(Count(32).Select(i => 32 + (i + 3) % 32 + 3), results[32..64]);
    }

    [Theory, OnBoth]
    public void ALoopWhoseBarrierIsRareIsLeftTogether(bool cpu)
    {
        int[] divisors = Divisors, results = new int[96];
        Fails<DivideByZeroException>(() => On(cpu).For(45, 48, [GpuKernel(GroupSize = [3])] (int i) =>
        {
            for (long round = 0; round >= 0; round++)
            {
                results[i] = 1 / divisors[45];
                if (round == 1L << 60) Workgroup.Barrier();
            }
        }));
    }

    [Theory, OnBoth]
    public void TheWayMayDependOnLoadsAfterTheFault(bool cpu)
    {
        int[] divisors = Divisors, rounds = [2, 3, 4], results = new int[96];
        void Launch() => On(cpu).For(0, 96, [GpuKernel(GroupSize = [32])] (int i) =>
        {
            Span<int> ring = Workgroup.Shared<int>(32);
            int value = i / divisors[i];
            for (int round = 0; round < rounds[Workgroup.Index]; round++) value = Rotate(ring, value);
            results[i] = value;
        });
        Fails<DivideByZeroException>(Launch);
        Assert.Equal(new int[32], results[32..64]);
        divisors[45] = 1;
        Launch();
        Assert.Equal(Count(96).Select(i => i / 32 * 32 + (i + rounds[i / 32]) % 32), results);
    }

    [Theory, OnBoth]
    public void AFailedItemGetsThroughItsOwnLoops(bool cpu)
    {
        int[] divisors = Divisors, results = new int[96];
        void Launch() => On(cpu).For(0, 96, [GpuKernel(GroupSize = [32])] (int i) =>
        {
            int step = 1 / divisors[i] * divisors[i], steps = 0, at = 0;
            while (at < i) at += step;
            while (true)
            {
                if (++steps % 2 == 0)
                {
                    if (divisors[steps % 8] * steps > 6) break;
                }
                else if (divisors[steps % 9] * steps > 40 + i)
                {
                    steps = -1;
                    break;
                }
            }

            results[i] = Rotate(Workgroup.Shared<int>(32), at + steps);
        });
        Fails<DivideByZeroException>(Launch);
        Assert.Equal(new int[32], results[32..64]);
        divisors[45] = 1;
        Launch();
        Assert.Equal(Count(96).Select(i => i / 32 * 32 + (i + 1) % 32 + 8), results);
    }

    [Theory, OnBoth]
    public void AFinallyBlockSeesTheValuesOfTheThrow(bool cpu)
    {
        int[] divisors = Divisors, notes = new int[96];
        void Launch() => On(cpu).For(0, 96, [GpuKernel(GroupSize = [32])] (int i) =>
        {
            Span<int> ring = Workgroup.Shared<int>(32), own = stackalloc int[200];
            int progress = 0;
            for (int round = 0; round < divisors[0] + 2; round++)
            {
                try
                {
                    for (int step = 0; step < divisors[1] + 4; step++)
                    {
                        own[i] += ++progress;
                        if (progress == 7 && divisors[i] == 0) throw new FormatException();
                    }
                }
                finally
                {
                    notes[i] = 1000 * own[i] + progress;
                }

                Rotate(ring, i);
            }
        });
        Fails<FormatException>(Launch);
        Assert.Equal(28_007, notes[45]);
        divisors[45] = 1;
        Launch();
        Assert.All(notes, note => Assert.Equal(120_015, note));
    }

    [Theory, OnBoth]
    public void ABarrierMayStandInATryBlock(bool cpu)
    {
        int[] divisors = Divisors;
        using GpuBuffer<int> notes = On(cpu).Allocate<int>(96);
        void Launch() => On(cpu).For(0, 96, [GpuKernel(GroupSize = [32])] (int i) =>
        {
            Span<int> ring = Workgroup.Shared<int>(32);
            int value = i;
            try
            {
                for (int round = 0; round < 4; round++)
                {
                    try
                    {
                        if (round == divisors[0] + 1) break;
                        value = Rotate(ring, round == 1 ? value / divisors[i] : value);
                    }
                    finally
                    {
                        for (int step = 0; step < divisors[1]; step++) notes[i] += 1000;
                    }
                }
            }
            finally
            {
                notes[i] += value;
            }
        });
        Fails<DivideByZeroException>(Launch);
        Assert.Equal(2046, notes.ToArray()[45]);
        divisors[45] = 1;
        notes.CopyFrom(new int[96]);
        Launch();
        Assert.Equal(Count(96).Select(i => 3000 + i / 32 * 32 + (i + 2) % 32), notes.ToArray());
    }

    [Theory, OnBoth]
    public void ACaughtExceptionStopsNobody(bool cpu)
    {
        int[] divisors = Divisors, results = new int[96];
        On(cpu).For(0, 96, [GpuKernel(GroupSize = [32])] (int i) =>
        {
            int value;
            try { value = i / divisors[i]; }
            catch (DivideByZeroException) { value = -1; }
            results[i] = Rotate(Workgroup.Shared<int>(32), value);
        });
        Assert.Equal(Count(96).Select(i => i == 44 ? -1 : i / 32 * 32 + (i + 1) % 32), results);
    }

    [Theory, OnBoth]
    public void AThrowMayBeTheOnlyWayOut(bool cpu)
    {
        int[] notes = new int[96];
        Fails<FormatException>(() => On(cpu).For(32, 64, [GpuKernel(GroupSize = [32])] (int i) =>
        {
            for (int round = 0; ; round++)
            {
                Workgroup.Barrier();
                if (round < 5 || i != 45) continue;
                notes[i] = round;
                throw new FormatException();
            }
        }));
        Assert.Equal(5, notes[45]);
    }

    [Theory, OnBoth]
    public void TheLowestGroupIsReported(bool cpu)
    {
        int[,] cells = new int[8, 8];
        var error = Assert.Throws<DivideByZeroException>(() =>
            On(cpu).For2D(8, 8, [GpuKernel(GroupSize = [4, 4])] (int y, int x) =>
                cells[y, x] = Workgroup.Size / ((y, x) is (3, 2) or (0, 5) ? 0 : y + 1)));
        Assert.Contains("work item (3, 2)", error.Message);
    }

    static void Fails<T>(Action launch) where T : Exception =>
        Assert.Contains("work item 45", Assert.Throws<T>(launch).Message);
}
