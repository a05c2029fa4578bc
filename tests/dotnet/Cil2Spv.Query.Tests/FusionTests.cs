using Cil2Spv.Vulkan;

namespace Cil2Spv.Query.Tests;

public class FusionTests
{
    private static readonly int[] Values = Noise(1000);

    private readonly GpuQuery<int> positives = Values.AsGpu(FirstGpu).Where(v => v > 0);

    [Fact]
    public void AChainMayRepeatOneKindOfStepOften()
    {
        int[] results = FirstGpu.Range(0, 100)
            .Select(v => v + 1).Select(v => v + 2).Select(v => v + 3).Select(v => v + 4)
            .Select(v => v + 5).Select(v => v + 6).Select(v => v + 7).Select(v => v + 8)
            .Select(v => v + 9).Select(v => v + 10).Select(v => v + 11).Select(v => v * 2)
            .ToArray();
        Assert.Equal(Enumerable.Range(66, 100).Select(v => v * 2), results);
    }

    [Fact]
    public void AChainInOneMethodIsOneLaunch()
    {
        GpuQuery<int> even = from v in FirstGpu.Range(0, 1000) where v % 2 == 0 select v;
        GpuQuery<long> squares = even.Select(v => (long)v * v);
        Assert.Equal(1, CountLaunches(() => Assert.Equal(166_167_000, squares.Sum())));
        Assert.Equal(
            1,
            CountLaunches(
                () => Values.AsGpu(FirstGpu)
                    .Select(v => v + 1)
                    .Zip(Values, (a, b) => a * b)
                    .Select((v, i) => v ^ i)
                    .Max()));
    }

    [Fact]
    public async Task AChainFusesAcrossAnAwait()
    {
        GpuQuery<int> small = Values.AsGpu(FirstGpu).Where(v => v < 5);
        await Task.Yield();
        int[] doubled = await small.Select(v => 2 * v).ToArrayAsync();
        Assert.Equal(Values.Where(v => v < 5).Select(v => 2 * v), doubled);
        Assert.Equal(1, CountLaunches(() => small.Count(v => v > 0)));
    }

    [Fact]
    public void AQueryMayBeKeptPassedAndReturned()
    {
        Assert.Equal(Values.Count(v => v > 0), positives.Count());
        Assert.Equal(Values.Where(v => v > 0 && IsEven(v)).Sum(v => v * 3), Tripled(positives.Where(IsEven)).Sum());
        Assert.Equal(Values.Where(IsEven).Sum(), Values.AsGpu(FirstGpu).Where(IsEven).Sum());
        Assert.Equal(
            Values.Select(v => v + 1).Where(IsEven).Sum(),
            SumOf(Values.AsGpu(FirstGpu).Select(v => v + 1).Where(IsEven)));
        Assert.Equal([1000], Yielded().Select(query => query.Count()));
        Func<GpuQuery<int>> make = () => FirstGpu.Range(0, 4).Select(v => -v);
        Func<int> end = FirstGpu.Range(0, 9).Where(v => v > 6).Count;
        GpuQuery<int>[] array = [FirstGpu.Range(1, 3)];
        Assert.Equal([-6, 2, 6], [SumOf(make()), end(), SumOf(array[0])]);
    }

    [Theory, OnDevices(Combined = true)]
    public void AQueryMayBeBuiltInLoopsAndConditions(string name)
    {
        GpuQuery<int> query = Values.AsGpu(Named(name));
        IEnumerable<int> expected = Values;
        for (int round = 0; round < 250; round++)
        {
            int amount = round;
            query = round % 50 == 0 ? query.Where(v => v % 13 != 0) : query.Select(v => v + amount);
            expected = round % 50 == 0 ? expected.Where(v => v % 13 != 0) : expected.Select(v => v + amount);
        }

        if (name != "cpu")
        {
            (query, expected) = (query.Select((v, i) => v - i), expected.Select((v, i) => v - i));
        }

        Assert.Equal(expected, query.ToArray());
    }

    [Fact]
    public void GenericMethodsTakeQueriesAndSteps()
    {
        Assert.Equal(Values.Count(v => v > 0 && v < 100), CountWhere(positives, v => v < 100));
        Order[] orders = Orders(100);
        Assert.Equal(
            orders.Count(o => o.Price > 0 && o.Customer.Age > 30),
            CountWhere(orders.AsGpu(FirstGpu).Where(o => o.Price > 0), o => o.Customer.Age > 30));
    }

    [Fact]
    public async Task SelectedObjectsComeBackAsThemselves()
    {
        Order[] orders = Orders(3000);
        Assert.Equal(
            orders.Count(o => o.Customer.Age > 0),
            CountWhere(orders.AsGpu(FirstGpu).Select(o => o.Customer), c => c.Age > 0));
        Assert.Equal<object?>(
            orders.Select(o => o.Price > 0 ? o.Customer : null),
            await orders.AsGpu(FirstGpu).Select(o => o.Price > 0 ? o.Customer : null).ToArrayAsync(),
            ReferenceEqualityComparer.Instance);
        Assert.Equal(
            orders.Where(o => o.Price < 0).Select((o, i) => (o.Customer.Name, i)),
            orders.AsGpu(FirstGpu).Where(o => o.Price < 0).Select((o, i) => (o.Customer.Name, i)).ToArray());
    }

    [Fact]
    public void IntermediatesAreFreed()
    {
        using GpuBuffer<int> buffer = FirstGpu.Allocate<int>(70_000);
        Assert.Equal(0, buffer.AsGpu().Sum()); // leaves the device its spare counter
        long before = AllocatedBytes();
        Assert.Equal(70_000, Tripled(buffer.AsGpu().Where(v => v == 0)).Zip(Tripled(buffer.AsGpu())).Count());
        Assert.Throws<DivideByZeroException>(() => SumOf(Tripled(buffer.AsGpu()).Select(v => 1 / v)));
        Assert.True(AllocatedBytes() <= before);
    }

    private static long AllocatedBytes() => ((VulkanDevice)FirstGpu).Session.Ledger.LiveBytes;

    private static bool IsEven(int value) => value % 2 == 0;

    private static int SumOf(GpuQuery<int> query) => query.Sum();

    private static GpuQuery<int> Tripled(GpuQuery<int> query) => query.Select(v => v * 3);

    private static int CountWhere<T>(GpuQuery<T> query, [GpuKernel] Func<T, bool> predicate) => query.Count(predicate);

    private static IEnumerable<GpuQuery<int>> Yielded()
    {
        yield return Values.AsGpu(FirstGpu).Select(v => v - 1);
    }
}
