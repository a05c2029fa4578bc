// Traces rays through a scene of ordinary objects: a list, an abstract class and virtual calls.
using System.Numerics;
using Cil2Spv;

static class RayTracer
{
    static readonly Vector3 Sun = Vector3.Normalize(new(-2, 3, -1));

    public static void Run(bool small)
    {
        int width = small ? 320 : 1920, height = width * 9 / 16;
        List<Shape> scene =
        [
            new Floor(),
            new Sphere(new(0, 1, 6), 1, new(0.9f, 0.9f, 0.9f)) { Mirror = 0.8f },
            new Sphere(new(-2, 0.7f, 5), 0.7f, new(0.9f, 0.1f, 0.1f)),
            new Sphere(new(1.7f, 0.5f, 4.5f), 0.5f, new(0.1f, 0.3f, 0.9f)),
        ];

        Pixel[] image = new Pixel[width * height], expected = new Pixel[width * height];
        Clock.Time("first launch", () => Render(Gpu.Default, image));
        Clock.Time("second launch", () => Render(Gpu.Default, image));
        Clock.Time("the same C# on the CPU", () => Render(Gpu.Cpu, expected));
        Check.Same(image, expected);
        Png.Write("raytracer.png", image, width);

        void Render(GpuDevice device, Pixel[] pixels) => device.For2D(height, width, (y, x) =>
        {
            var ray = new Ray(new(0, 1.5f, 0), Vector3.Normalize(new(x - width / 2, height / 3 - y, width * 0.8f)));
            pixels[y * width + x] = Pixel.From(Vector3.SquareRoot(Trace(scene, ray)));
        });
    }

    // A kernel cannot recurse, so reflections are a loop.
    static Vector3 Trace(List<Shape> scene, Ray ray)
    {
        Vector3 color = Vector3.Zero;
        float share = 1;
        for (int bounce = 0; bounce < 5; bounce++)
        {
            if (Nearest(scene, ray) is not (Shape shape, float distance))
                return color + share * new Vector3(0.5f, 0.7f, 1) * (1 - 0.7f * ray.Direction.Y);

            Vector3 point = ray.Origin + distance * ray.Direction, normal = shape.Normal(point);
            float light = Nearest(scene, new Ray(point, Sun)).Shape is null ? Math.Max(Vector3.Dot(normal, Sun), 0) : 0;
            color += share * (1 - shape.Mirror) * (0.1f + 0.9f * light) * shape.Color(point);
            share *= shape.Mirror;
            ray = new Ray(point, ray.Direction - 2 * Vector3.Dot(ray.Direction, normal) * normal);
        }
        return color;
    }

    static (Shape? Shape, float Distance) Nearest(List<Shape> scene, Ray ray)
    {
        (Shape? Shape, float Distance) nearest = (null, 100);
        foreach (Shape shape in scene)
            if (shape.Distance(ray) is > 0.001f and float distance && distance < nearest.Distance)
                nearest = (shape, distance);
        return nearest;
    }
}

readonly record struct Ray(Vector3 Origin, Vector3 Direction);

abstract class Shape
{
    public float Mirror { get; init; } = 0.15f;

    // How far along the ray the shape is: negative or NaN for a miss.
    public abstract float Distance(Ray ray);
    public abstract Vector3 Normal(Vector3 point);
    public abstract Vector3 Color(Vector3 point);
}

sealed class Sphere(Vector3 center, float radius, Vector3 color) : Shape
{
    public override float Distance(Ray ray)
    {
        Vector3 offset = center - ray.Origin;
        float along = Vector3.Dot(offset, ray.Direction);
        return along - MathF.Sqrt(along * along - offset.LengthSquared() + radius * radius);
    }

    public override Vector3 Normal(Vector3 point) => Vector3.Normalize(point - center);
    public override Vector3 Color(Vector3 point) => color;
}

sealed class Floor : Shape
{
    public override float Distance(Ray ray) => -ray.Origin.Y / ray.Direction.Y;
    public override Vector3 Normal(Vector3 point) => Vector3.UnitY;
    public override Vector3 Color(Vector3 point) =>
        new((int)(MathF.Floor(point.X) + MathF.Floor(point.Z)) % 2 == 0 ? 0.8f : 0.1f);
}
