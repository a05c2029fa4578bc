namespace Bench.Rows;

/// <summary>Kernels over a program's own objects, from the host and back.</summary>
static class Objects
{
    public static IEnumerable<Row> Rows(Machine machine)
    {
        int power = machine.Size(22, 16), particles = machine.Size(1_000_000, 100_000);
        yield return new($"An object of arrays, 2^{power}", () => CompareWithArrays(machine.Ours, 1 << power));
        yield return new($"{particles:N0} small objects, up and back", () => MoveParticles(machine.Ours, particles));
    }

    sealed class Signal(float[] samples, float[] gains, float[] amplified)
    {
        public void Amplify(GpuDevice gpu) => gpu.For(0, samples.Length, i => amplified[i] = samples[i] * gains[i]);
    }

    sealed class Particle
    {
        public float X, Y, SpeedX, SpeedY;

        public void Move()
        {
            X += SpeedX;
            Y += SpeedY;
        }
    }

    static Result CompareWithArrays(GpuDevice gpu, int n)
    {
        float[] samples = Data.Noise(n, 1), gains = Data.Noise(n, 2), amplified = new float[n];
        // Both sides use the same arrays, since the speed of a copy depends on where they lie.
        var signal = new Signal(samples, gains, amplified);
        Action withObject = () => signal.Amplify(gpu);
        Action withArrays = () => gpu.For(0, n, i => amplified[i] = samples[i] * gains[i]);
        Verify(withObject, "the object");
        Verify(withArrays, "plain arrays");
        (double ofObject, double ofArrays) = Clock.InTurns(withObject, withArrays);
        return new(ofObject, "plain arrays", ofArrays);

        void Verify(Action amplify, string who)
        {
            Array.Clear(amplified);
            amplify();
            Data.Verify(amplified.SequenceEqual(samples.Zip(gains, (sample, gain) => sample * gain)), who);
        }
    }

    static Result MoveParticles(GpuDevice gpu, int n)
    {
        Particle[] particles = [.. Enumerable.Range(0, n).Select(i => new Particle { SpeedX = i % 7, SpeedY = i % 5 })];
        int moves = 0;
        double ours = Time("cil2spv", () => gpu.For(0, n, i => particles[i].Move()));
        return new(ours, "Parallel.For", Time("Parallel.For", () => Parallel.For(0, n, i => particles[i].Move())));

        double Time(string who, Action moveAll)
        {
            double seconds = Clock.Median(() =>
            {
                moveAll();
                moves++;
            });
            Data.Verify(particles.All(moved => moved.X == moves * moved.SpeedX && moved.Y == moves * moved.SpeedY),
                who);
            return seconds;
        }
    }
}
