using ILGPU;
using ILGPU.Runtime;

namespace Bench.Rows.Kinds;

public readonly record struct Vector(float X, float Y, float Z)
{
    public static Vector operator +(Vector a, Vector b) => new(a.X + b.X, a.Y + b.Y, a.Z + b.Z);
    public static Vector operator -(Vector a, Vector b) => new(a.X - b.X, a.Y - b.Y, a.Z - b.Z);
    public static Vector operator *(Vector a, float k) => new(a.X * k, a.Y * k, a.Z * k);
    public float Dot(Vector b) => X * b.X + Y * b.Y + Z * b.Z;
    public Vector Unit() => this * (1 / MathF.Sqrt(Dot(this)));
}

public readonly record struct Sphere(Vector Centre, float Radius);

/// <summary>Follows a ray from each pixel through two reflections among spheres.</summary>
static class Rays
{
    const int Bounces = 3;

    [GpuKernel(Rank = 2)]
    public static void Trace(int y, int x, int n, ReadOnlySpan<Sphere> spheres, Span<float> image)
    {
        var ray = new Ray(y, x, n);
        for (int bounce = 0; bounce < Bounces; bounce++)
        {
            int nearest = -1;
            for (int s = 0; s < spheres.Length; s++)
                if (ray.Approach(spheres[s])) nearest = s;
            if (nearest < 0) break;
            ray.Reflect(spheres[nearest]);
        }
        image[y * n + x] = ray.Light;
    }

    static void IlgpuTrace(int n, ArrayView<Sphere> spheres, ArrayView<float> image)
    {
        int y = Grid.GlobalIndex.Y, x = Grid.GlobalIndex.X;
        if (x >= n || y >= n) return;
        var ray = new Ray(y, x, n);
        for (int bounce = 0; bounce < Bounces; bounce++)
        {
            int nearest = -1;
            for (int s = 0; s < spheres.IntLength; s++)
                if (ray.Approach(spheres[s])) nearest = s;
            if (nearest < 0) break;
            ray.Reflect(spheres[nearest]);
        }
        image[y * n + x] = ray.Light;
    }

    struct Ray(int y, int x, int n)
    {
        Vector origin, direction = new Vector((float)x / n - 0.5f, (float)y / n - 0.5f, 1).Unit();
        float distance = float.MaxValue, strength = 1;
        public float Light;

        /// <summary>Whether the sphere is the nearest in the ray's way so far.</summary>
        public bool Approach(Sphere sphere)
        {
            Vector toCentre = sphere.Centre - origin;
            float along = toCentre.Dot(direction);
            float square = along * along - toCentre.Dot(toCentre) + sphere.Radius * sphere.Radius;
            if (square < 0) return false;
            float hit = along - MathF.Sqrt(square);
            if (hit < 0.01f || hit >= distance) return false;
            distance = hit;
            return true;
        }

        public void Reflect(Sphere sphere)
        {
            origin += direction * distance;
            Vector normal = (origin - sphere.Centre).Unit();
            Light += strength * MathF.Max(0, normal.Dot(new(0.6f, 0, -0.8f)));
            direction -= normal * (2 * direction.Dot(normal));
            (distance, strength) = (float.MaxValue, strength / 2);
        }
    }

    public static Result Compare(Trial trial, int n)
    {
        Shared<Sphere> scene = trial.Share([.. Data.Noise(3 * 32, 1, -4, 4).Chunk(3)
            .Select(place => new Sphere(new(place[0], place[1], 10 + place[2]), 0.8f))]);
        Shared<float> output = trial.Share(new float[n * n]);
        (GpuBuffer<Sphere> spheres, GpuBuffer<float> image) = (scene.Ours, output.Ours);
        var kernel = trial.Ilgpu.LoadStreamKernel<int, ArrayView<Sphere>, ArrayView<float>>(IlgpuTrace);
        Forms forms = new(
            () => trial.Gpu.Trace(n, n, n, spheres, image),
            () => trial.Gpu.For2D(n, n, (y, x) => Trace(y, x, n, spheres.AsSpan(), image.AsSpan())),
            () => trial.Gpu.For2D(n, n,
                [GpuKernel(Unchecked = true)] (y, x) => Trace(y, x, n, spheres.AsSpan(), image.AsSpan())));
        return trial.Compare(new(n, n), output, (y, x) => Trace(y, x, n, scene.Host, output.Host), forms,
            groups => kernel(groups, n, scene.Theirs, output.Theirs));
    }
}
