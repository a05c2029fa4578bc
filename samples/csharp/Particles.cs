// Drops particles that are ordinary objects in a list. Only the fields that the kernel uses travel to the device.
using System.Numerics;
using Cil2Spv;

static class Particles
{
    public static void Run(bool small)
    {
        int count = small ? 1000 : 200_000;
        List<Particle> particles = Simulate(Gpu.Default, count);

        Particle highest = particles.MaxBy(particle => particle.Position.Y)!;
        Console.WriteLine($"{highest.Name} ends highest, at {highest.Position:F2}. Bounces: {highest.Bounces}");
        Check.Same(particles.Select(State), Simulate(Gpu.Cpu, count).Select(State));

        static (Vector3, int) State(Particle particle) => (particle.Position, particle.Bounces);
    }

    static List<Particle> Simulate(GpuDevice device, int count)
    {
        var random = new Random(1);
        Material[] materials = [new(Drag: 0.05f, Spring: 0.9f), new(Drag: 0.3f, Spring: 0.6f)];
        List<Particle> particles = [.. Enumerable.Range(0, count).Select(i =>
            new Particle($"Particle {i}", materials[i % 2])
            {
                Position = new(0, 1 + 9 * random.NextSingle(), 0),
                Velocity = new(random.NextSingle(), 0, random.NextSingle()),
            })];

        device.For(0, particles.Count, i =>
        {
            for (int step = 0; step < 300; step++) particles[i].Move(seconds: 0.01f);
        });
        return particles;
    }
}

sealed record Material(float Drag, float Spring);

sealed class Particle(string name, Material material)
{
    static readonly Vector3 Gravity = new(0, -9.81f, 0);

    public string Name => name;
    public Vector3 Position { get; set; }
    public Vector3 Velocity { get; set; }
    public int Bounces { get; private set; }

    public void Move(float seconds)
    {
        Velocity += (Gravity - material.Drag * Velocity) * seconds;
        Position += Velocity * seconds;
        if (Position.Y >= 0 || Velocity.Y >= 0) return;

        Velocity = Velocity with { Y = -material.Spring * Velocity.Y };
        Bounces++;
    }
}
