namespace Cil2Spv.Query.Tests;

public class StepTests
{
    [Theory, OnDevices(Combined = true)]
    public void ZipRunsItsSecondQueryNoFurtherThanTheFirst(string name)
    {
        GpuDevice device = Named(name);
        GpuQuery<int> quotients = device.Range(-2, int.MaxValue).Select(v => 10 / v);
        Assert.Equal([(0, -5), (1, -10)], device.Range(0, 2).Zip(quotients).ToArray());
    }

    [Theory, OnDevices(Combined = true)]
    public void ZipRunsItsFirstQueryOneElementFurtherThanTheSecond(string name)
    {
        int[] values = [1, 2, 0, 4];
        IEnumerable<int> expected = values.Select(v => 8 / v);
        GpuQuery<int> actual = values.AsGpu(Named(name)).Select(v => 8 / v);
        foreach (int[] other in Enumerable.Range(0, 4).Select(size => Noise(size)))
        {
            Assert.Equal(Outcome(() => expected.Zip(other).Count()), Outcome(() => actual.Zip(other).Count()));
            Assert.Equal(Outcome(() => expected.Zip(other).Any()), Outcome(() => actual.Zip(other).Any()));
        }
    }

    [Theory, OnDevices(Combined = true)]
    public void AFilterThrowsOnlyForAnElementThatIsAskedFor(string name)
    {
        GpuDevice device = Named(name);
        int[] values = [.. Enumerable.Range(-70, 200)];
        foreach (int[] other in ((int[])[0, 34, 35, 36, 99]).Select(size => Noise(size)))
        {
            IEnumerable<int> expected = values.Where(v => v / v == 1 && v % 2 == 0);
            GpuQuery<int> actual = values.AsGpu(device).Where(v => v / v == 1 && v % 2 == 0);
            Assert.Equal(Outcome(() => expected.Zip(other).Count()), Outcome(() => actual.Zip(other).Count()));
            Assert.Equal(
                Outcome(() => other.Zip(expected, (a, b) => a * b).Sum()),
                Outcome(() => other.AsGpu(device).Zip(actual, (a, b) => a * b).Sum()));
            int index = other.Length;
            Assert.Equal(
                Outcome(() => expected.Select((_, i) => i).Any(i => i == index)),
                Outcome(() => actual.Select((_, i) => i).Any(i => i == index)));
        }
    }

    [Theory, OnDevices(Combined = true)]
    public async Task WhereKeepsTheOrderOfAnyElementSize(string name)
    {
        foreach (int[] values in Sizes.Append(300_000).Select(size => Noise(size)))
        {
            GpuQuery<int> source = values.AsGpu(Named(name));
            Assert.Equal(values.Where(v => v % 3 == 0), source.Where(v => v % 3 == 0).ToArray());
            Assert.Equal(
                values.Select(v => (byte)v).Where(v => v > 9),
                await source.Select(v => (byte)v).Where(v => v > 9).ToArrayAsync());
            using GpuBuffer<decimal> buffer = source.Where(v => v > 900).Select(v => v * 0.5m).ToBuffer();
            Assert.Equal(values.Where(v => v > 900).Select(v => v * 0.5m), buffer.ToArray());
        }
    }

    [Theory, OnDevices(Combined = true)]
    public void AnIndexCountsWhatPassedTheFilters(string name)
    {
        int[] values = Noise(2000);
        Assert.Equal(
            values.Select((v, i) => v + i)
                .Where(v => v % 2 == 0)
                .Select(v => v + 1)
                .Select((v, i) => (long)v * i)
                .Where(v => v > 9),
            values.AsGpu(Named(name))
                .Select((v, i) => v + i)
                .Where(v => v % 2 == 0)
                .Select(v => v + 1)
                .Select((v, i) => (long)v * i)
                .Where(v => v > 9)
                .ToArray());
    }

    [Theory, OnDevices(Combined = true)]
    public void ZipEndsWithTheShorterSide(string name)
    {
        GpuDevice device = Named(name);
        int[] left = Noise(500), right = Noise(700, 2);
        using GpuBuffer<int> buffer = device.Upload(right);
        Assert.Equal(left.Zip(right), left.AsGpu(device).Zip(buffer).ToArray());
        Assert.Equal(
            left.Where(v => v > 0).Zip(right.Where(v => v < -500).Select(v => v * 0.5), (a, b) => a + b),
            left.AsGpu(device)
                .Where(v => v > 0)
                .Zip(right.AsGpu(device).Where(v => v < -500).Select(v => v * 0.5), (a, b) => a + b)
                .ToArray());
        Assert.Equal(
            left.Select((v, i) => v * (i + 5)).Sum(),
            left.AsGpu(device).Zip(device.Range(5, 900), (a, b) => a * b).Sum());
    }

    [Theory, OnDevices(Combined = true)]
    public void SourcesAreArraysOfAnyRankListsBuffersAndRanges(string name)
    {
        GpuDevice device = Named(name);
        int[,,] cube = { { { 1, 2 }, { 3, 4 } }, { { 5, 6 }, { 7, 8 } } };
        using GpuBuffer<int> buffer = device.Upload([1, 2, 3, 4]);
        List<int> list = new(100) { 3, 1 };
        Assert.Equal(cube.Cast<int>(), cube.AsGpu(device).ToArray());
        Assert.Equal([2, 3], buffer.Slice(1, 2).AsGpu(device).ToArray());
        Assert.Equal([3, 1], list.AsGpu(device).ToArray());
        Assert.Equal([int.MaxValue - 1, int.MaxValue], device.Range(int.MaxValue - 1, 2).ToArray());
        Assert.Equal((3L << 40) + 3, device.Range(1L << 40, 3L).Sum());
    }

    [Theory, OnDevices(Combined = true)]
    public void ObjectsFlowThroughAChainAndAFilterGivesThemBack(string name)
    {
        GpuDevice device = Named(name);
        Order[] orders = Orders(300);
        var query = from order in orders.AsGpu(device)
                    let customer = order.Customer
                    where customer.Age > 20
                    select order.Price * customer.Name.Length;
        Assert.Equal(orders.Where(o => o.Customer.Age > 20).Sum(o => o.Price * o.Customer.Name.Length), query.Sum());
        Assert.Equal(
            orders.Where(o => o.Price > 0),
            orders.AsGpu(device).Where(o => o.Price > 0).ToArray(),
            ReferenceEqualityComparer.Instance);
        Assert.Equal(
            orders.Where(o => o.Price > 0).Select((o, i) => o.Customer.Age + i),
            orders.AsGpu(device).Where(o => o.Price > 0).Select((o, i) => o.Customer.Age + i).ToArray());
    }

    [Theory, OnDevices(Combined = true)]
    public void APredicateRunsOnceForEachElement(string name)
    {
        int[] calls = new int[80_000];
        int[] kept = Named(name).Range(0, calls.Length).Where(i => ++calls[i] == 1 && i % 2 == 0).ToArray();
        Assert.Equal(calls.Length / 2, kept.Length);
        Assert.Equal([1], calls.Distinct());
    }

    [Fact]
    public void ACapturedRandomKeepsTheCpuOnOneThread()
    {
        Random random = new(5), twin = new(5);
        Assert.Equal(
            Enumerable.Range(0, 50_000).Select(_ => twin.Next()),
            Gpu.Cpu.Range(0, 50_000).Select(_ => random.Next()).ToArray());
    }

    [Theory, OnDevices(Combined = true)]
    public async Task EveryEndThrowsWhatAStepThrows(string name)
    {
        GpuDevice device = Named(name);
        using GpuBuffer<int> buffer = device.Upload(Enumerable.Range(-40_000, 80_000).ToArray());
        int[] table = [1];
        GpuQuery<int> Failing() => buffer.AsGpu().Select(v => 1 / v);
        Assert.Throws<DivideByZeroException>(() => Failing().Count());
        Assert.Throws<DivideByZeroException>(() => buffer.AsGpu().Where(v => 1 / v == 0).ToBuffer());
        Assert.Throws<DivideByZeroException>(() => buffer.AsGpu().Select(v => 1 / v).Aggregate(0, Math.Max));
        Assert.Throws<DivideByZeroException>(() => buffer.AsGpu().CountBy(2, v => 1 / v & 1));
        Assert.Throws<DivideByZeroException>(() => SumInverses(2));
        Assert.Throws<DivideByZeroException>(() => SumInverses(600));
        Assert.Throws<IndexOutOfRangeException>(() => buffer.AsGpu().Sum(v => table[v]));
        await Assert.ThrowsAsync<DivideByZeroException>(() => buffer.AsGpu().Select(v => 1 / v).ToArrayAsync());
        device.Synchronize();

        long[] SumInverses(int keyCount) => buffer.AsGpu().SumBy(keyCount, v => v & 1, v => 1L / v);
    }

    [Fact]
    public void MisuseIsRefused()
    {
        GpuBuffer<int> buffer = FirstGpu.Allocate<int>(0);
        GpuQuery<int> query = buffer.AsGpu();
        Assert.Throws<ArgumentException>(() => buffer.AsGpu(Gpu.Cpu).Count());
        Assert.Throws<ArgumentNullException>(() => query.Where(null!));
        Assert.Throws<ArgumentNullException>(() => ((int[])null!).AsGpu());
        Assert.Throws<ArgumentOutOfRangeException>(() => FirstGpu.Range(int.MaxValue, 2));
        Assert.Throws<ArgumentOutOfRangeException>(() => FirstGpu.Range(0, -1));
        Assert.Throws<ArgumentOutOfRangeException>(() => query.CountBy(-1, v => v));
        buffer.Dispose();
        Assert.Throws<ObjectDisposedException>(() => query.Sum());
    }

    private static object Outcome(Func<object> end)
    {
        object result = 0;
        return Record.Exception(() => result = end())?.GetType() ?? result;
    }
}
