using System.Numerics;

namespace Cil2Spv.Tests;

public class HostDataTests
{
    private static readonly Vector2 Origin = new(3, 4);
    private static readonly int[] Primes = [2, 3, 5];
    private static int? optional;
    private static (int Written, int Kept) pair;

    [Fact]
    public void WorkItemsMayMakeDifferentNumbersOfAtomicOperations()
    {
        int[] counts = new int[300];
        FirstGpu.For(0, counts.Length, i =>
        {
            for (int k = i; k < counts.Length; k++)
            {
                Interlocked.Increment(ref counts[k]);
            }
        });
        Assert.Equal(Count(300, 1), counts);
    }

    [Fact]
    public void ReadsCapturedValuesAtEachLaunch()
    {
        long[] result = new long[2];
        (byte Small, long Large, short Middle) mixed = default;
        for (int round = 1; round <= 2; round++)
        {
            mixed = ((byte)round, (long)round << 40, (short)-round);
            FirstGpu.For(0, 2, i => result[i] = mixed.Small + mixed.Large + mixed.Middle * i + round);
            Assert.Equal([mixed.Large + 2 * round, mixed.Large + round], result);
        }
    }

    [Fact]
    public void WritesCapturedVariables()
    {
        int total = 5, found = -1;
        FirstGpu.For(0, 100, i =>
        {
            Interlocked.Add(ref total, i);
            if (i * i == 49)
            {
                found = i;
            }
        });
        Assert.Equal((4955, 7), (total, found));
    }

    [Fact]
    public void ReadsStatics()
    {
        float[] result = new float[3];
        foreach (int? value in (int?[])[null, 10])
        {
            optional = value;
            FirstGpu.For(0, 3, i => result[i] = Primes[i] * Origin.Y + (optional ?? -1));
            Assert.Equal(Primes.Select(prime => prime * 4f + (value ?? -1)), result);
        }
    }

    [Fact]
    public void WritesStatics()
    {
        (pair, optional) = ((1, 2), null);
        FirstGpu.For(0, 1, i => (pair.Written, optional) = (pair.Kept + 40, 6));
        Assert.Equal((42, 2), pair);
        Assert.Equal(6, optional);
    }

    [Fact]
    public void ReadsAString()
    {
        string text = "größer";
        int[] codes = new int[6];
        FirstGpu.For(0, 6, i => codes[i] = text[text.Length - 1 - i]);
        Assert.Equal(text.Reverse().Select(letter => (int)letter), codes);
    }

    [Fact]
    public void RefusesAnArrayThatDoesNotStartAtZero()
    {
        var table = (int[,])Array.CreateInstance(typeof(int), [2, 2], [0, 1]);
        Assert.Throws<GpuException>(() => FirstGpu.For(0, 2, i => table[i, 1] = 1));
    }

    [Fact]
    public void ANullArrayThrowsAtOnce()
    {
        int[] missing = null!;
        Assert.Throws<NullReferenceException>(() => FirstGpu.For(0, 1, i => missing[i] = 1));
    }

    [Fact]
    public void MovesOnlyWhatTheKernelNeeds()
    {
        const int Length = 100_000, Bytes = Length * sizeof(int);
        int[] source = Count(Length), target = new int[Length];

        // The source is only read, and the target is wholly overwritten.
        Assert.Equal((Bytes, Bytes), Moved(device => device.For(0, Length, i => target[i] = source[i])));
        Assert.Equal((0, Bytes), Moved(device => device.For(0, Length, i => target[i] = i)));
        Assert.Equal((4000, 4000), Moved(device => device.For(5000, 6000, i => target[i]++)));
        Assert.Equal(Count(Length).Select(i => i is >= 5000 and < 6000 ? i + 1 : i), target);
    }

    [Fact]
    public void MovesOnlyTheFieldsThatTheKernelUses()
    {
        const int Length = 1000;
        Particle[] particles = [.. Count(Length).Select(i => new Particle { Mass = i })];
        (long up, long down) = Moved(device => device.For(0, Length, i => particles[i].Charge = particles[i].Mass));
        Assert.InRange(up, Length * (8 + 4), Length * (8 + 4 + 4));
        Assert.InRange(down, 1, Length * 4);
        Assert.Equal(Count(Length), particles.Select(particle => particle.Charge));
    }

    private static (long Up, long Down) Moved(Action<GpuDevice> launch)
    {
        Vulkan.VulkanDevice device = PrivateGpu();
        launch(device);
        return (device.Session.Counters.Uploaded, device.Session.Counters.Downloaded);
    }

    private sealed class Particle
    {
        public int Mass, Charge;

        public Matrix4x4 Unused { get; set; }
    }
}
