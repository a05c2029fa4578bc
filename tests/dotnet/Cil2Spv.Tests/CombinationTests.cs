using System.Runtime.CompilerServices;

namespace Cil2Spv.Tests;

public class CombinationTests
{
    private const int Rounds = 12;

    private static GpuDevice Both => Gpu.Combine(FirstGpu, Gpu.Cpu);

    [Fact]
    public void SharesALaunch()
    {
        bool[] onDevice = new bool[1000];
        Both.For(0, onDevice.Length, i => onDevice[i] = Gpu.IsOnDevice);
        Assert.Equal([false, true], onDevice.Distinct().Order());
    }

    [Fact]
    public void ABufferAfterManyTinyLaunchesStillRunsWhereItIs()
    {
        int[] cells = new int[4];
        for (int round = 0; round < 500; round++) Both.CountLaunch(cells.Length, cells);
        Assert.Equal([500, 500, 500, 500], cells);

        using GpuBuffer<int> buffer = FirstGpu.Upload<int>(cells);
        Both.CountLaunch(cells.Length, buffer);
        Assert.Equal([501, 501, 501, 501], buffer.ToArray());
    }

    [GpuKernel]
    internal static void CountLaunch(int i, Span<int> cells) => cells[i]++;

    [Fact]
    public void AGpusStreakTakesSomeLaunchesOfItsOwnSize()
    {
        int[] runs = new int[8];
        Action<int> body = i => runs[i] += Gpu.IsOnDevice ? 1 : 1000;
        FirstGpu.For(0, 0, body); // shows the compiler that it is a kernel
        Launching.Launch LaunchOf(int count) => new(Launching.Grid.Of(1, 1, 1, count), body);
        using var bound = HostData.BoundLaunch.Bind(LaunchOf(4));
        var crew = new Combining.Crew(bound, [FirstGpu, Gpu.Cpu], [new("first"), new("second")]);
        var streak = new Combining.GpuStreak(crew, member: 0, usualItems: 4);
        Assert.False(streak.TryRun(LaunchOf(8)));
        int taken = Count(100).Count(_ => streak.TryRun(LaunchOf(4)));
        Assert.InRange(taken, 1, 99);
        Assert.Equal([taken, taken, taken, taken, 0, 0, 0, 0], runs);
    }

    [Fact]
    public void OnlyAKernelsFirstLaunchCountsAsSetUp()
    {
        Vulkan.VulkanDevice gpu = PrivateGpu();
        int[] cells = new int[100];
        double SetupAfterLaunch()
        {
            gpu.For(0, cells.Length, i => cells[i] += 3);
            return gpu.SetupSeconds;
        }

        double first = SetupAfterLaunch();
        Assert.NotEqual(0, first);
        Assert.Equal(first, SetupAfterLaunch());
    }

    [Fact]
    public void RunsAtomicsOnOneMember()
    {
        for (int round = 0; round < Rounds; round++)
        {
            int[] counts = new int[2];
            Both.For(0, 1000, i => Interlocked.Increment(ref counts[Gpu.IsOnDevice ? 1 : 0]));
            Assert.Equal([0, 1000], counts.Order());
        }
    }

    [Fact]
    public void TheGpuFinishesWhatASlowCpuBegan()
    {
        for (int round = 0; round < Rounds; round++)
        {
            int[,] runs = new int[3000, 7];
            Both.For2D(3000, 7, (y, x) => runs[y, x] += Dawdle());
            Assert.Equal([1], runs.Cast<int>().Distinct());
        }

        static int Dawdle()
        {
            if (!Gpu.IsOnDevice)
            {
                Thread.SpinWait(100);
            }

            return 1;
        }
    }

    [Fact]
    public void ACpuThatMissesItsPaceStopsAfterWholeRows()
    {
        bool[,] ran = new bool[4096, 5];
        Action<int, int> body = (y, x) => ran[y, x] = true;
        var launch = new Launching.Launch(Launching.Grid.Of(2, 1, 4096, 5), body);
        long rows = Cpu.CpuDevice.CallingThread.Run(
            launch, launch.Kernel, new Launching.Pace(0, GraceSeconds: -1, IsWary: true));
        Assert.Equal(launch.Grid.CutStep, rows);
        Assert.Equal(Count(4096 * 5).Select(item => item < rows * 5), ran.Cast<bool>());
    }

    [Fact]
    public async Task ASeededRandomGivesTheFirstGpusNumbers()
    {
        Assert.Equal(await Draw(FirstGpu), await Draw(Both));

        static async Task<List<int>> Draw(GpuDevice device)
        {
            var random = new Random(7);
            List<int> all = [];
            int[] numbers = new int[20];
            for (int round = 0; round < Rounds; round++)
            {
                device.For(0, 10, i => numbers[i] = random.Next());
                await device.ForAsync(10, 20, i => numbers[i] = random.Next());
                all.AddRange(numbers);
            }

            return all;
        }
    }

    [Fact]
    public void KeepsGroupsAndSubgroupsOffTheCpu()
    {
        bool[] onDevice = new bool[2 * 640];
        for (int round = 0; round < Rounds; round++)
        {
            Both.For(0, 640, [GpuKernel(GroupSize = [64])] (int i) =>
                onDevice[i] = Gpu.IsOnDevice && Workgroup.Index == i / 64);
            Both.For(640, 2 * 640, i => onDevice[i] = Gpu.IsOnDevice && Subgroup.Size > 0);
            Assert.DoesNotContain(false, onDevice);
        }
    }

    [Fact]
    public void TwoGpusShareWholeGroups()
    {
        Vulkan.VulkanDevice first = PrivateGpu(), second = PrivateGpu();
        int[] groups = new int[48 * 1001];
        Gpu.Combine(first, second)
            .For(0, groups.Length, [GpuKernel(GroupSize = [48])] (int i) => groups[i] = Workgroup.Index);
        Assert.Equal(Count(groups.Length).Select(i => i / 48), groups);
        Assert.All([first, second], member => Assert.NotEqual(0, member.Session.Counters.Launches));
    }

    [Fact]
    public void AMemberWithoutRoomLeavesTheLaunchToAnother()
    {
        const int Length = 6 << 20;
        GpuDevice small = PrivateGpu(memoryLimit: 16 << 20);
        int[] table = Count(Length), sums = new int[64];
        Assert.Throws<GpuException>(() => Look(small));
        for (int round = 0; round < Rounds; round++)
        {
            Look(Gpu.Combine(small, Gpu.Cpu));
        }

        Assert.Equal(Count(64).Select(i => i * Rounds), sums);

        // Outside a loop the table could stay on the host.
        void Look(GpuDevice device) => device.For(0, 64, i =>
        {
            for (int step = 0; step < table[1]; step++) sums[i] += table[table[i + step]];
        });
    }

    [Fact]
    public void AProgressHandlerMayUseTheSameCombination()
    {
        GpuDevice both = Gpu.Combine(PrivateGpu(), Gpu.Cpu);
        int[] outer = new int[1 << 20], inner = new int[1000];
        int reports = 0;
        both.For(0, outer.Length, i => outer[i] = i, new Callback(_ =>
        {
            reports++;
            both.For(0, inner.Length, i => inner[i]++);
        }));
        Assert.Equal([reports], inner.Distinct());
    }

    [Fact]
    public async Task AProgressHandlerDoesNotWaitForItsOwnTask()
    {
        GpuDevice both = Gpu.Combine(PrivateGpu(), Gpu.Cpu);
        int[] cells = new int[1 << 20];
        await both.ForAsync(0, cells.Length, i => cells[i] = i, new Callback(_ => both.Synchronize()))
            .WaitAsync(TimeSpan.FromMinutes(1));
        Assert.Equal(Count(cells.Length), cells);
    }

    [Fact]
    public void AMemberThatCannotBeOpenedLeavesTheLaunchToAnother()
    {
        Vulkan.VulkanDevice absent = PrivateGpu();
        IndexOf(absent) = Gpu.Devices.Count;
        int[] cells = new int[1000];
        Assert.Contains("cannot be opened", Assert.Throws<GpuException>(() => absent.CountLaunch(1, cells)).Message);
        for (int round = 0; round < Rounds; round++) Gpu.Combine(absent, Gpu.Cpu).CountLaunch(cells.Length, cells);
        Assert.Equal([Rounds], cells.Distinct());

        [UnsafeAccessor(UnsafeAccessorKind.Field, Name = "index")]
        static extern ref int IndexOf(Vulkan.VulkanDevice device);
    }
}
