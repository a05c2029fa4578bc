// Renders the Mandelbrot set with one lambda, on the default device and on the CPU.
using System.Numerics;
using Cil2Spv;

static class Mandelbrot
{
    const int MaxSteps = 500;

    public static void Run(bool small)
    {
        int width = small ? 320 : 1600, height = width * 3 / 4;
        Pixel[] image = new Pixel[width * height], expected = new Pixel[width * height];

        Clock.Time("first launch", () => Render(Gpu.Default, image, width, height));
        Clock.Time("second launch", () => Render(Gpu.Default, image, width, height));
        Clock.Time("the same C# on the CPU", () => Render(Gpu.Cpu, expected, width, height));
        Check.Same(image, expected);
        Png.Write("mandelbrot.png", image, width);
    }

    static void Render(GpuDevice device, Pixel[] image, int width, int height) =>
        device.For2D(height, width, (y, x) =>
            image[y * width + x] = Shade(-2.2f + 3.2f * x / width, -1.2f + 2.4f * y / height));

    static Pixel Shade(float real, float imaginary)
    {
        float x = 0, y = 0;
        int steps = 0;
        for (; steps < MaxSteps && x * x + y * y <= 4; steps++)
            (x, y) = (x * x - y * y + real, 2 * x * y + imaginary);

        if (steps == MaxSteps) return new Pixel(0, 0, 0);
        float glow = steps / (steps + 12f);
        return Pixel.From(new Vector3(glow * glow * glow, glow * glow, 0.16f + 0.84f * glow));
    }
}
