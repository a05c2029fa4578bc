// Renders the Mandelbrot set on the default device and on the CPU, compares the two, and writes a PNG.
using System.Diagnostics;
using System.Runtime.InteropServices;
using Cil2Spv;
using StbImageWriteSharp;

const int Width = 1600, Height = 1200;
string path = args.Length > 0 ? args[0] : "mandelbrot.png";

Pixel[] image = new Pixel[Width * Height], expected = new Pixel[Width * Height];
Console.WriteLine($"Device: {Gpu.Default.Name}");
Console.WriteLine($"First launch: {Render(Gpu.Default, image):F1} ms");
Console.WriteLine($"Second launch: {Render(Gpu.Default, image):F1} ms");
Console.WriteLine($"The same C# on the CPU: {Render(Gpu.Cpu, expected):F1} ms");

int wrong = image.Zip(expected).Count(pair => pair.First != pair.Second);
if (wrong > 0)
{
    Console.Error.WriteLine($"{wrong} pixels differ from the CPU's.");
    return 1;
}

using FileStream file = File.Create(path);
byte[] bytes = MemoryMarshal.AsBytes(image.AsSpan()).ToArray();
new ImageWriter().WritePng(bytes, Width, Height, ColorComponents.RedGreenBlueAlpha, file);
Console.WriteLine($"All {image.Length} pixels equal the CPU's. Wrote {path}");
return 0;

static double Render(GpuDevice device, Pixel[] pixels)
{
    var clock = Stopwatch.StartNew();
    device.For2D(Height, Width, (y, x) =>
        pixels[y * Width + x] = Mandelbrot.Shade(-2.2f + 3.2f * x / Width, -1.2f + 2.4f * y / Height));
    return clock.Elapsed.TotalMilliseconds;
}

readonly record struct Pixel(byte Red, byte Green, byte Blue, byte Alpha = 255);

static class Mandelbrot
{
    const int MaxSteps = 500;

    public static Pixel Shade(float real, float imaginary)
    {
        float x = 0, y = 0;
        int steps = 0;
        for (; steps < MaxSteps && x * x + y * y <= 4; steps++)
            (x, y) = (x * x - y * y + real, 2 * x * y + imaginary);

        if (steps == MaxSteps) return new Pixel(0, 0, 0);
        float glow = steps / (steps + 12f);
        return new Pixel((byte)(255 * glow * glow * glow), (byte)(255 * glow * glow), (byte)(40 + 215 * glow));
    }
}
