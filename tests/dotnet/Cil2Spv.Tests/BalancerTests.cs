namespace Cil2Spv.Tests;

public class BalancerTests
{
    private const long Million = 1_000_000;

    // Nanoseconds an item on a GPU and on the CPU; how they slow each other down; whether the launch can be shared.
    public static TheoryData<double, double, double, bool> Kernels =>
        new()
        {
            { 0.2, 0.15, 3, true }, // memory-bound, a little better on the CPU
            { 0.25, 0.32, 3, true }, // and on the GPU
            { 0.2, 0.7, 1, true },
            { 0.7, 1000, 1, true }, // compute-bound
            { 14, 0.7, 1, true }, // CPU-favoured
            { 14, 0.7, 1, false }, // written objects
            { 0.12, 7, 1, false }, // atomics
        };

    [Theory, MemberData(nameof(Kernels))]
    public void KeepsUpWithTheBestMemberAfterFiveCalls(double gpu, double cpu, double contention, bool canShare)
    {
        for (long items = 16; items <= 1 << 30; items *= 4)
        {
            SimulatedCombination both = GpuAndCpu(gpu, cpu, contention, canShare);
            both.Run(items, calls: 5);
            foreach (int calls in (int[])[25, 100, 3000])
            {
                double ratio = both.Run(items, calls);
                Assert.True(ratio <= LimitFor(both), $"{calls} calls of {items} items took {ratio} times as long");
            }
        }
    }

    [Theory, MemberData(nameof(Kernels))]
    public void KeepsUpWhenTheSizeChangesWithEachCall(double gpu, double cpu, double contention, bool canShare)
    {
        foreach ((int lowest, int highest) in ((int, int)[])[(4, 12), (10, 20), (20, 23), (4, 26)])
        {
            SimulatedCombination both = GpuAndCpu(gpu, cpu, contention, canShare, setUpFraction: null);
            var random = new Random(lowest);
            long NextSize(int call) => (long)Math.Pow(2, double.Lerp(lowest, highest, random.NextDouble()));
            long[] sizes = [.. Enumerable.Range(0, 5000).Select(NextSize)];
            both.Run(sizes[..5]);
            foreach (Range calls in (Range[])[5..100, 100..500, 500..])
            {
                double ratio = both.Run(sizes[calls]);
                Assert.True(ratio <= LimitFor(both), $"calls {calls} of 2^{lowest} to 2^{highest} items: {ratio}");
            }
        }
    }

    [Theory, MemberData(nameof(Kernels))]
    public void StallsOfTheMachineDoNotMisleadIt(double gpu, double cpu, double contention, bool canShare)
    {
        for (long items = 16; items <= 1 << 26; items *= 16)
        {
            SimulatedCombination both = GpuAndCpu(gpu, cpu, contention, canShare, stallsPerSecond: 20);
            both.Run(items, calls: 5);
            double ratio = both.Run(items, calls: 20_000);
            Assert.True(ratio <= 1.1, $"{items} items took {ratio} times as long");
        }
    }

    [Theory]
    [InlineData(1e-8)]
    [InlineData(1e-5)]
    public void SharesSettleAtTheSpeedsAndFollowAChange(double secondsPerItem)
    {
        SimulatedMember slow = new(20e-6, 3 * secondsPerItem), fast = new(20e-6, secondsPerItem);
        var both = new SimulatedCombination([slow, fast]);
        both.Run(Million, calls: 5);
        Assert.InRange(both.FirstShare, 0.25 * 0.95, 0.25 * 1.05);
        Assert.InRange(both.Run(Million, calls: 200), 0.75, 0.8);

        (both.Members[0], both.Members[1]) = (fast, slow);
        both.Run(Million, calls: 10);
        Assert.InRange(both.FirstShare, 0.75 * 0.95, 0.75 * 1.05);
        Assert.InRange(both.Run(Million, calls: 200), 0.75, 0.8);
    }

    [Fact]
    public void ThreeMembersShareLaunchesOfChangingSizes()
    {
        var all = new SimulatedCombination([new(20e-6, 1e-8), new(20e-6, 2e-8), new(1e-6, 2e-8)], cpu: 2);
        var random = new Random(1);
        long[] sizes = [.. Enumerable.Range(0, 200).Select(_ => random.NextInt64(Million, 30 * Million))];
        all.Run(sizes[..5]);
        Assert.InRange(all.Run(sizes[5..]), 0.5, 0.6);
    }

    [Fact]
    public void NoticesThatTheJitHasMadeTheCpuFaster()
    {
        SimulatedCombination both = GpuAndCpu(0.2, 1.2, contention: 3, canShare: true);
        both.Run(16 * Million, calls: 30);
        both.Members[1] = both.Members[1] with { SecondsPerItem = 0.12e-9 };
        both.Run(16 * Million, calls: 40);
        Assert.InRange(both.Run(16 * Million, calls: 200), 0.95, 1.1);
    }

    [Fact]
    public void NoticesTheJitSoonAfterManyLostTrials()
    {
        SimulatedCombination both = GpuAndCpu(0.22, 3.3, contention: 3, canShare: true);
        both.Members[1] = both.Members[1] with { WakingSeconds = 450e-6 };
        both.Run(Million, calls: 5000);
        both.Members[1] = both.Members[1] with { SecondsPerItem = 0.17e-9 };
        both.Run(Million, calls: 1000);
        Assert.InRange(both.Run(Million, calls: 1000), 0.95, 1.1);
    }

    [Fact]
    public void FindsAMemberThatIsFasterOnlyOnceItIsAwake()
    {
        SimulatedCombination both = GpuAndCpu(0.25, 0.5, contention: 3, canShare: true);
        both.Members[0] = both.Members[0] with { DrowsySeconds = 2e-3 };
        both.Run(Million, calls: 300);
        Assert.InRange(both.Run(Million, calls: 3000), 0.95, 1.1);
    }

    [Fact]
    public void ASlowGpuAtASmallSizeSaysNothingOfALargeOne()
    {
        SimulatedCombination both = GpuAndCpu(0.3, 0.9, contention: 3, canShare: true);
        SimulatedMember gpu = both.Members[0];
        both.Members[0] = gpu with { FixedSeconds = 400e-6 };
        both.Run(65_536, calls: 50);
        both.Members[0] = gpu;
        both.Run(16 * Million, calls: 5);
        Assert.InRange(both.Run(16 * Million, calls: 25), 0.95, 1.1);
    }

    [Theory]
    [InlineData(256)]
    [InlineData(Million)]
    public void AGpusFirstLaunchAtANewSizeIsNotHeldAgainstIt(long firstSize)
    {
        SimulatedCombination both = GpuAndCpu(0.23, 0.4, contention: 3, canShare: true);
        both.Run(firstSize, calls: 500);
        both.Run(32 * Million, calls: 5);
        Assert.InRange(both.Run(32 * Million, calls: 100), 0.95, 1.1);
    }

    [Fact]
    public void TheGpuTakesOverWhenTheWorkItemsBecomeHeavy()
    {
        SimulatedCombination both = GpuAndCpu(0.2, 0.5, contention: 1, canShare: true);
        both.Run(4096, calls: 100);
        both.Members[0] = both.Members[0] with { SecondsPerItem = 1e-6 };
        both.Members[1] = both.Members[1] with { SecondsPerItem = 1e-4 };
        both.Run(4096, calls: 5);
        Assert.InRange(both.Run(4096, calls: 100), 0.95, 1.1);
    }

    [Fact]
    public void ASlowMembersTimeOnLighterWorkIsForgotten()
    {
        var both = new SimulatedCombination([new(20e-6, 1e-9), new(20e-6, 40e-9)]);
        both.Run(Million, calls: 100);
        (both.Members[0], both.Members[1]) = (new(20e-6, 1e-7), new(20e-6, 40e-7));
        both.Run(Million, calls: 500);
        Assert.InRange(both.Run(Million, calls: 3000), 0.95, 1.1);
    }

    [Fact]
    public void ALeaderIsNotItsOwnChallenger()
    {
        var contest = new Combining.Contest(Million, memberCount: 2, cpu: -1, leader: 2);
        contest.Measure(0, 1);
        contest.BeginTrial(2);
        contest.Record(2, seconds: 5, spent: 5, balanced: 5);
        Assert.Equal(0, contest.Choose(mayShare: true, grace: 0));
    }

    [Fact]
    public void SizesThatCouldNotBeSharedSayNothingOfOthers()
    {
        var both = new SimulatedCombination([new(20e-6, 1e-8), new(20e-6, 1e-8)]);
        long[] sizes = [.. Enumerable.Repeat(Million, 100), .. Enumerable.Repeat(4 * Million, 100)];
        both.Run(sizes);
        both.CanShare = false;
        both.Run(sizes);
        both.Run(16 * Million, calls: 5);
        both.CanShare = true;
        both.Run(16 * Million, calls: 200);
        Assert.InRange(both.Run(16 * Million, calls: 100), 0.5, 0.6);
    }

    [Fact]
    public void ThreadsThatRaceAtOnceDoNotUseUpTheOpening()
    {
        var balancer = new Combining.Balancer(memberCount: 2, cpu: 0);
        for (int thread = 0; thread < 8; thread++) balancer.RecordRace(Million, new Combining.Stint[2]);
        Assert.Equal(1, balancer.Choose(Million, mayShare: true));
    }

    // Waking a member once can be a good part of a few milliseconds.
    private static double LimitFor(SimulatedCombination both) => both.BestSeconds < 10e-3 ? 1.5 : 1.1;

    // The fixed costs are those of an H100 and 16 cores.
    private static SimulatedCombination GpuAndCpu(
        double gpu,
        double cpu,
        double contention,
        bool canShare,
        double? setUpFraction = 0.8,
        double stallsPerSecond = 0) =>
        new(
            [
                new(30e-6, gpu * 1e-9) { SetUpFraction = setUpFraction, WakingSeconds = 150e-6 },
                new(1e-6, cpu * 1e-9) { WakingSeconds = 130e-6 },
            ],
            cpu: 1)
        {
            Contention = contention,
            CanShare = canShare,
            Noise = 0.15,
            StallsPerSecond = stallsPerSecond,
        };
}
