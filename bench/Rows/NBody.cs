using ILGPU;
using ILGPU.Runtime;

namespace Bench.Rows;

public record struct Body(float X, float Y, float Z, float Mass);

public record struct Acceleration(float X, float Y, float Z);

/// <summary>Every body pulls on every other: a division and a square root for each pair.</summary>
static class NBody
{
    public static IEnumerable<Row> Rows(Machine machine)
    {
        int n = machine.Size(65536, 1024);
        yield return new($"N-body, {n} bodies", () => Compare(machine, n));
    }

    [GpuKernel]
    public static void Attract(int i, ReadOnlySpan<Body> bodies, Span<Acceleration> accelerations)
    {
        Body self = bodies[i];
        Acceleration sum = default;
        for (int j = 0; j < bodies.Length; j++) AddPull(ref sum, self, bodies[j]);
        accelerations[i] = sum;
    }

    [GpuKernel(FastMath = true)]
    public static void AttractFast(int i, ReadOnlySpan<Body> bodies, Span<Acceleration> accelerations) =>
        Attract(i, bodies, accelerations);

    static void IlgpuAttract(ArrayView<Body> bodies, ArrayView<Acceleration> accelerations)
    {
        int i = Grid.GlobalIndex.X;
        Body self = bodies[i];
        Acceleration sum = default;
        for (int j = 0; j < bodies.IntLength; j++) AddPull(ref sum, self, bodies[j]);
        accelerations[i] = sum;
    }

    static void AddPull(ref Acceleration sum, Body self, Body other)
    {
        float dx = other.X - self.X, dy = other.Y - self.Y, dz = other.Z - self.Z;
        float inverse = 1f / MathF.Sqrt(dx * dx + dy * dy + dz * dz + 0.01f);
        float pull = other.Mass * inverse * inverse * inverse;
        sum.X += dx * pull;
        sum.Y += dy * pull;
        sum.Z += dz * pull;
    }

    static Result Compare(Machine machine, int n) => new Workload<Body, Acceleration>
    {
        Width = n,
        Inputs =
            [[.. Data.Noise(4 * n, 1).Chunk(4).Select(parts => new Body(parts[0], parts[1], parts[2], parts[3] / n))]],
        OnClr = (i, inputs, output) => Attract(i, inputs[0], output),
        Ours = (inputs, output) => machine.Ours.Attract(n, inputs[0], output),
        Fast = (inputs, output) => machine.Ours.AttractFast(n, inputs[0], output),
        Cuda = Nvidia.Work.NBody,
        LoadIlgpu = accelerator =>
        {
            var kernel = accelerator.LoadStreamKernel<ArrayView<Body>, ArrayView<Acceleration>>(IlgpuAttract);
            return (groups, inputs, output) => kernel(groups, inputs[0], output);
        },
        Near = (expected, actual) => Data.Near(expected.X, actual.X, 1e-3)
            && Data.Near(expected.Y, actual.Y, 1e-3) && Data.Near(expected.Z, actual.Z, 1e-3),
    }.Compare(machine);
}
