// Pixels, and PNG files of them.
using System.Numerics;
using System.Runtime.InteropServices;
using StbImageWriteSharp;

readonly record struct Pixel(byte Red, byte Green, byte Blue, byte Alpha = 255)
{
    public static Pixel From(Vector3 color)
    {
        Vector3 level = Vector3.Clamp(color, Vector3.Zero, Vector3.One) * 255;
        return new Pixel((byte)level.X, (byte)level.Y, (byte)level.Z);
    }
}

static class Png
{
    public static void Write(string path, Pixel[] pixels, int width)
    {
        using FileStream file = File.Create(path);
        byte[] bytes = MemoryMarshal.AsBytes(pixels.AsSpan()).ToArray();
        new ImageWriter().WritePng(bytes, width, pixels.Length / width, ColorComponents.RedGreenBlueAlpha, file);
        Console.WriteLine($"Wrote {Path.GetFullPath(path)}");
    }
}
