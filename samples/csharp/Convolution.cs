// Blurs and embosses a picture. The picture stays on the device between the filters.
using System.Numerics;
using Cil2Spv;

static class Convolution
{
    static readonly float[] Blur = [.. new[] { 1, 2, 1, 2, 4, 2, 1, 2, 1 }.Select(weight => weight / 16f)];
    static readonly float[] Emboss = [-2, -1, 0, -1, 1, 1, 0, 1, 2];

    [GpuKernel(Rank = 2)]
    public static void Filter(int y, int x, ReadOnlySpan<Pixel> from, Span<Pixel> to, int size, float[] weights)
    {
        Vector3 sum = Vector3.Zero;
        for (int row = 0; row < 3; row++)
            for (int column = 0; column < 3; column++)
            {
                int nearY = Math.Clamp(y + row - 1, 0, size - 1), nearX = Math.Clamp(x + column - 1, 0, size - 1);
                Pixel near = from[nearY * size + nearX];
                sum += weights[row * 3 + column] * new Vector3(near.Red, near.Green, near.Blue);
            }
        to[y * size + x] = Pixel.From(sum / 255);
    }

    public static void Run(bool small)
    {
        int size = small ? 256 : 1024;
        Pixel[] rings = [.. Enumerable.Range(0, size * size).Select(i => Ring(i % size, i / size, size))];

        Pixel[] result = Apply(Gpu.Default, rings, size);
        Check.Same(result, Apply(Gpu.Cpu, rings, size));
        Png.Write("convolution-before.png", rings, size);
        Png.Write("convolution-after.png", result, size);
    }

    static Pixel[] Apply(GpuDevice device, Pixel[] pixels, int size)
    {
        using GpuBuffer<Pixel> image = device.Upload(pixels), blurred = device.Allocate<Pixel>(pixels.Length);
        device.Filter(size, size, image, blurred, size, Blur);
        device.Filter(size, size, blurred, image, size, Emboss);
        return image.ToArray();
    }

    static Pixel Ring(int x, int y, int size)
    {
        int ring = (int)float.Hypot(x - size / 2, y - size / 2) / 24, square = x / 64 + y / 64;
        return (ring + square) % 2 == 0 ? new Pixel(200, 120, 60) : new Pixel(50, 90, 140);
    }
}
