using Cil2Spv.Randomness;

namespace Cil2Spv.Tests;

public class RandomTests
{
    private static readonly Random StaticRandom = new(3);

    // From kat_vectors of Random123, by the generator's authors.
    [Theory]
    [InlineData(0UL, 0UL, 0UL, 0x6627E8D5U, 0xE169C58DU, 0xBC57AC4CU, 0x9B00DBD8U)]
    [InlineData(ulong.MaxValue, ulong.MaxValue, ulong.MaxValue, 0x408F276DU, 0x41C83B0EU, 0xA20BC7C6U, 0x6D5451FDU)]
    [InlineData(
        0x299F31D0A4093822UL, 0x85A308D3243F6A88UL, 0x0370734413198A2EUL,
        0xD16CFE09U, 0x94FDCCEBU, 0x5001E420U, 0x24126EA1U)]
    public void PhiloxGivesItsPublishedVectors(ulong key, ulong low, ulong high, uint a, uint b, uint c, uint d)
    {
        var onDevice = new (uint, uint, uint, uint)[1];
        FirstGpu.For(0, 1, i => onDevice[i] = Philox.Block(key, low, high));
        Assert.Equal((a, b, c, d), Philox.Block(key, low, high));
        Assert.Equal((a, b, c, d), onDevice[0]);
    }

    [Fact]
    public void AStreamIsTheBlocksOfItsCounter()
    {
        var random = new GpuRandom(5, -9);
        for (ulong block = 0; block < 3; block++)
        {
            var words = (random.NextUInt32(), random.NextUInt32(), random.NextUInt32(), random.NextUInt32());
            Assert.Equal(Philox.Block(5, block, unchecked((ulong)-9)), words);
        }
    }

    [Fact]
    public void TheGaussianIsBoxMuller()
    {
        var random = new GpuRandom(1, 2);
        for (int round = 0; round < 10_000; round++)
        {
            double radial = round == 0 ? Math.BitDecrement(1) : random.NextDouble(), angular = random.NextDouble();
            double expected = Math.Sqrt(-2 * Math.Log(1 - radial)) * Math.Sin((angular - 0.5) * Math.PI);
            Assert.Equal(expected, Gaussian.FromUniform(radial, angular), Math.Abs(expected) * 2e-15);
        }
    }

    [Theory]
    [OnDevices]
    public void GpuRandomIsTheSameEverywhere(string device)
    {
        static (double, float, int, int, int) Draw(int stream)
        {
            var random = new GpuRandom(77, stream);
            return (random.NextGaussian(), random.NextSingle(), random.Next(), random.Next(stream),
                random.Next(-5, int.MaxValue));
        }

        var draws = new (double, float, int, int, int)[3000];
        Named(device).For(0, draws.Length, i => draws[i] = Draw(i));
        Assert.Equal(Count(draws.Length).Select(Draw), draws);
        Assert.Throws<ArgumentOutOfRangeException>(() => Named(device).For(-1, 0, i => draws[0] = Draw(i)));
    }

    [Fact]
    public void LargeBoundsHaveNoBias()
    {
        // Scaling 32 bits to this bound without rejection gives one remainder a quarter of the draws.
        var random = new GpuRandom(4, 0);
        var remainders = Count(30_000).Select(_ => random.Next(3 << 29)).CountBy(draw => draw % 3);
        Assert.All(remainders, pair => Assert.InRange(pair.Value, 9_600, 10_400));
    }

    [Theory]
    [OnDevices(Combined = true)]
    public void EveryMemberOfARandomWorks(string device)
    {
        var random = new Random(1);
        var draws = new (int Any, int Die, long Large, long Negative, float Single)[2000];
        byte[] bytes = new byte[draws.Length * 7];
        Named(device).For(0, draws.Length, i =>
        {
            draws[i] = (random.Next(), random.Next(6), random.NextInt64(),
                random.NextInt64(long.MinValue, -3), random.NextSingle());
            random.NextBytes(bytes.AsSpan(7 * i, 7));
        });
        Assert.Equal(Count(6), draws.Select(draw => draw.Die).Distinct().Order());
        Assert.Equal(draws.Length, draws.DistinctBy(draw => draw.Large).Count());
        Assert.All(draws, draw =>
            Assert.True(draw is { Any: >= 0, Large: >= 0, Negative: < -3, Single: >= 0 and < 1 }));
        Assert.Equal(256, bytes.Distinct().Count());
    }

    [Fact]
    public void ShufflesAndChoicesWork()
    {
        int[] cards = [.. Count(200 * 8).Select(card => card % 8)], picks = new int[200 * 8];
        FirstGpu.For(0, 200, i =>
        {
            Random.Shared.Shuffle(cards.AsSpan(8 * i, 8));
            Random.Shared.GetItems([2, 3, 5, 7], picks.AsSpan(8 * i, 8));
        });
        Assert.All(cards.Chunk(8), hand => Assert.Equal(Count(8), hand.Order()));
        Assert.InRange(cards.Chunk(8).DistinctBy(hand => string.Concat(hand)).Count(), 190, 200);
        Assert.Equal([2, 3, 5, 7], picks.Distinct().Order());
    }

    [Fact]
    public void ASeededRandomRepeatsAndGivesEachCellItsOwnStream()
    {
        static long[] Draw(Random? random)
        {
            long[] cells = new long[4 * 5 * 6];
            FirstGpu.For3D(4, 5, 6, (z, y, x) => cells[(z * 30) + (y * 6) + x] = (random ?? StaticRandom).NextInt64());
            return cells;
        }

        Assert.Equal(Draw(new Random(8)), Draw(new Random(8)));
        Assert.Equal(360, Draw(new Random(8)).Concat(Draw(null)).Concat(Draw(null)).Distinct().Count());
        Assert.Contains(nameof(LoadedDie), Assert.Throws<GpuException>(() => Draw(new LoadedDie())).Message);
    }

    [Fact]
    public void ARandomMadeInTheKernelIsThatOfTheClr()
    {
        static double Draw(int seed)
        {
            var random = new Random(seed);
            return random.Next(100) + random.NextDouble();
        }

        double[] draws = new double[50];
        FirstGpu.For(0, draws.Length, i => draws[i] = Draw(i));
        Assert.Equal(Count(50).Select(Draw), draws);
    }

    [Fact]
    public void RandomsWithoutASeedDiffer()
    {
        long[] draws = new long[200];
        FirstGpu.For(0, 100, i =>
            (draws[2 * i], draws[(2 * i) + 1]) = (new Random().NextInt64(), new Random().NextInt64()));
        Assert.Equal(draws.Length, draws.Distinct().Count());
    }

    [Fact]
    public void ANullRandomThrows()
    {
        Random? missing = null;
        int[] draws = new int[1];
        Assert.Throws<NullReferenceException>(() => FirstGpu.For(0, 1, i => draws[i] = missing!.Next()));
    }

    [Fact]
    public void TheCpuUsesACapturedRandomFromOneThread()
    {
        Random random = new(6), twin = new(6);
        int[] draws = new int[300_000];
        Gpu.Cpu.For(0, draws.Length, i => draws[i] = random.Next());
        Assert.Equal(Count(draws.Length).Select(_ => twin.Next()), draws);
    }

    private sealed class LoadedDie : Random
    {
        public override long NextInt64() => 6;
    }
}
