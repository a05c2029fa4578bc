using System.Numerics;

namespace Cil2Spv.Query.Tests;

public class EndTests
{
    [Theory, OnDevices(Combined = true)]
    public void AnIntegerSumThrowsOnlyIfTheTotalDoesNotFit(string name)
    {
        GpuDevice device = Named(name);
        long[] wide = [.. Enumerable.Repeat(long.MaxValue, 700), .. Enumerable.Repeat(-long.MaxValue, 700), -5];
        Assert.Equal(-5, wide.AsGpu(device).Sum());
        Assert.Equal(int.MinValue, new[] { int.MinValue, -1, 1 }.AsGpu(device).Sum());
        Assert.Equal(ulong.MaxValue, new[] { ulong.MaxValue - 1, 1UL }.AsGpu(device).Sum());
        Assert.Equal(-3, new[] { Int128.MaxValue, 5, -Int128.MaxValue, -8 }.AsGpu(device).Sum());
        Assert.Throws<OverflowException>(() => new[] { Int128.MinValue, -1 }.AsGpu(device).Sum());
        Assert.Equal(600, new byte[] { 200, 200, 200 }.AsGpu(device).Sum(v => v));
        Assert.Throws<OverflowException>(() => new[] { int.MinValue, -1 }.AsGpu(device).Sum());
        Assert.Throws<OverflowException>(() => new[] { long.MinValue, long.MinValue }.AsGpu(device).Sum());
        Assert.Throws<OverflowException>(() => new[] { ulong.MaxValue, 1UL }.AsGpu(device).Sum());
        Assert.Throws<OverflowException>(() => new[] { decimal.MaxValue, 1 }.AsGpu(device).Sum());
    }

    [Theory, OnDevices(Combined = true)]
    public void SumsAndMeansAreThoseOfLinq(string name)
    {
        foreach (int[] values in Sizes.Skip(1).Select(size => Noise(size)))
        {
            GpuQuery<int> query = values.AsGpu(Named(name));
            Assert.Equal(values.Average(), query.Average());
            Assert.Equal(values.Average(v => v * 0.25f), query.Average(v => v * 0.25f));
            Assert.Equal(values.Average(v => v * 0.1m), query.Average(v => v * 0.1m));
            Assert.Equal(values.Average(v => v > 0 ? (long?)v : null), query.Average(v => v > 0 ? (long?)v : null));
            Assert.Equal(values.Sum(v => v > 0 ? v / 2.0 : null), query.Sum(v => v > 0 ? v / 2.0 : null));
            Assert.Equal(new Vector2(values.Sum(), values.Length), query.Select(v => new Vector2(v, 1)).Sum());
        }

        Assert.Throws<InvalidOperationException>(() => Array.Empty<int>().AsGpu(Named(name)).Average());
    }

    [Theory, OnDevices(Combined = true)]
    public void PartsOfAFloatSumMayOverflow(string name)
    {
        float huge = float.ScaleB(1, 127);
        float[] values = [.. Enumerable.Repeat(huge, 3000), .. Enumerable.Repeat(-huge, 2999)];
        Assert.Equal(huge, values.AsGpu(Named(name)).Sum());
        Assert.Equal(huge, values[..3000].AsGpu(Named(name)).Average());
        Assert.Equal(float.PositiveInfinity, values[..3000].AsGpu(Named(name)).Sum());
    }

    [Theory, OnDevices(Combined = true)]
    public void SumByTakesLargeValuesWhoseOperatorTakesReferences(string name) =>
        Assert.Equal(
            [new Frame(Matrix4x4.Identity * 50, 2450), new Frame(Matrix4x4.Identity * 50, 2500)],
            Named(name).Range(0, 100).SumBy(2, v => v & 1, v => new Frame(Matrix4x4.Identity, v)));

    [Theory, OnDevices(Combined = true)]
    public void MinAndMaxGiveTheFirstOfEqualsAndSkipNulls(string name)
    {
        GpuDevice device = Named(name);
        decimal[] ones = [.. Enumerable.Range(0, 3000).Select(i => i < 777 ? 2m : i == 777 ? 1.00m : 1m)];
        Assert.Equal(2, ones.AsGpu(device).Min().Scale);
        float[][] cases = [[float.NaN], [float.NaN, 1, float.NaN], [-0f, 0f], [0f, -0f]];
        foreach (float[] values in cases)
        {
            Assert.Equal(
                BitConverter.SingleToInt32Bits(values.Min()),
                BitConverter.SingleToInt32Bits(values.AsGpu(device).Min()));
            Assert.Equal(
                BitConverter.SingleToInt32Bits(values.Max()),
                BitConverter.SingleToInt32Bits(values.AsGpu(device).Max()));
        }

        Assert.Equal(4, new int?[] { null, 7, 4 }.AsGpu(device).Min());
        Assert.Null(new int?[] { null }.AsGpu(device).Min());
        int[] noise = Noise(5000);
        Assert.Equal(noise.Max(v => (v % 7, v)), noise.AsGpu(device).Max(v => (v % 7, v)));
    }

    [Theory, OnDevices(Combined = true)]
    public void AggregateKeepsTheOrderAndUsesItsSeedOnce(string name)
    {
        foreach (int[] values in Sizes.Select(size => Noise(size)))
        {
            Assert.Equal(
                values.Where(v => v > 950).Select(v => (v | 1, v)).Aggregate((3, 4), Compose),
                values.AsGpu(Named(name)).Where(v => v > 950).Select(v => (v | 1, v)).Aggregate((3, 4), Compose));
        }

        static (int, int) Compose((int Scale, int Offset) first, (int Scale, int Offset) second) =>
            (second.Scale * first.Scale, second.Scale * first.Offset + second.Offset);
    }

    [Theory, OnDevices(Combined = true)]
    public void AnyIgnoresWhatIsThrownAfterItsFirstMatch(string name)
    {
        int[] values = [.. Enumerable.Range(-3000, 6000)];
        bool Any(int wanted) => values.AsGpu(Named(name)).Any(v => v + 0 * (1 / v) == wanted);
        Assert.True(Any(-1));
        Assert.Throws<DivideByZeroException>(() => Any(1));
        Assert.False(values.AsGpu(Named(name)).Any(v => v > 5000));
        Assert.False(values.AsGpu(Named(name)).All(v => v < 2999));
    }

    [Theory, OnDevices(Combined = true)]
    public void CountByAndSumByTakeFewManyAndSkewedKeys(string name)
    {
        (int, int)[] few = [(0, 0), (1, 300), (500, 1), (20_000, 3), (9000, 17), (20_000, 129), (100, 512)];
        (int, int)[] many = [(0, 600), (1, 600), (9000, 513), (20_000, 5000)];
        foreach ((int size, int keyCount) in few.Concat(many))
        {
            // Every other element has the last key.
            int[] values = [.. Noise(size).Select((v, i) => i % 2 == 0 ? keyCount - 1 : Math.Abs(v * 7 + i))];
            ILookup<int, int> groups = values.Where(v => v % 11 != 5).ToLookup(v => v % keyCount);
            GpuQuery<int> query = values.AsGpu(Named(name)).Where(v => v % 11 != 5);
            IEnumerable<IEnumerable<int>> byKey = Enumerable.Range(0, keyCount).Select(key => groups[key]);
            Assert.Equal(byKey.Select(group => group.Count()), query.CountBy(keyCount, v => v % keyCount));
            Assert.Equal(
                byKey.Select(group => group.Sum(v => v * 0.01m)),
                query.SumBy(keyCount, v => v % keyCount, v => v * 0.01m));
            Assert.Equal(
                byKey.Select(group => TimeSpan.FromTicks(group.Sum())),
                query.SumBy(keyCount, v => v % keyCount, v => TimeSpan.FromTicks(v)));
        }

        Assert.Throws<OverflowException>(() => Named(name).Range(0, 3000).SumBy(2, v => v & 1, v => int.MaxValue));
    }

    [Fact]
    public void AnAdditionThatThrowsAmongManyKeysLeavesTheDeviceUsable()
    {
        // Later scratch memory then holds keys that are far out of range.
        for (int length = 64; length < 1 << 18; length *= 2)
        {
            using GpuBuffer<int> dirty = FirstGpu.Allocate<int>(length);
            dirty.Fill(int.MinValue);
        }

        Assert.Throws<OverflowException>(
            () => FirstGpu.Range(0, 30_000).SumBy(900, v => v % 2, v => decimal.MaxValue / 20));
        FirstGpu.Synchronize();
    }

    [Fact]
    public void FloatSumsByKeyAreTheSameOnEachRun()
    {
        int[] values = Noise(30_000);
        float[] Sums(int keyCount) => values.AsGpu(FirstGpu).SumBy(keyCount, v => v & 3, v => v / 7f);
        Assert.Equal(Sums(4), Sums(4));
        Assert.Equal(Sums(600), Sums(600));
    }

    private readonly record struct Frame(Matrix4x4 Pose, int Time)
    {
        public static Frame operator +(in Frame left, in Frame right) =>
            new(left.Pose + right.Pose, left.Time + right.Time);
    }

    [Theory, OnDevices(Combined = true)]
    public void DecimalsThatRoundAreAddedInTheirOrder(string name)
    {
        GpuDevice device = Named(name);
        decimal[] shares = [.. Noise(3000).Select(v => v * 1000m / 7)];
        Assert.Equal(shares.Sum(), shares.AsGpu(device).Sum());
        Assert.Equal(shares.Where(v => v > 0).Average(), shares.AsGpu(device).Where(v => v > 0).Average());
        Assert.Equal(
            [shares.Where(v => v < 0).Sum(), shares.Where(v => v >= 0).Sum()],
            shares.AsGpu(device).SumBy(2, v => v < 0 ? 0 : 1, v => v));

        using GpuBuffer<decimal> buffer = device.Upload(shares);
        buffer.InclusiveScan();
        decimal running = 0;
        Assert.Equal([.. shares.Select(v => running += v)], buffer.ToArray());

        decimal[] swings = [.. Enumerable.Range(0, 600).Select(i => i % 2 == 0 ? decimal.MaxValue : decimal.MinValue)];
        Assert.Equal(0, swings.AsGpu(device).Sum());
    }

    [Fact]
    public void DecimalsThatCannotRoundTakeOnePass()
    {
        decimal[] prices = [.. Noise(3000).Select(v => v * 1234567.8901m)];
        Assert.Equal(1, CountLaunches(() => Assert.Equal(prices.Sum(), prices.AsGpu(FirstGpu).Sum())));
    }

    [Theory, OnDevices(Combined = true)]
    public void ObjectsHaveExtremesAndAreFolded(string name)
    {
        Order[] orders = Orders(300);
        GpuQuery<Order> query = orders.AsGpu(Named(name));
        Assert.Equal(orders.Max(order => order.Customer.Name), query.Max(order => order.Customer.Name));
        Assert.Null(query.Where(order => order.Price > 999).Min(order => order.Customer.Name));
        Assert.Same(
            orders.MaxBy(order => order.Price),
            query.Aggregate(orders[0], (best, order) => order.Price > best.Price ? order : best));
    }
}
