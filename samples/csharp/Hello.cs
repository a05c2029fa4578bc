// Lists the devices, adds two arrays, and prints and throws from a kernel.
using Cil2Spv;

static class Hello
{
    public static void Run()
    {
        foreach (GpuDevice device in Gpu.Devices)
            Console.WriteLine($"Found {device.Name}, with {device.MemorySize >> 20} MiB");

        int[] a = [1, 2, 3, 4], b = [10, 20, 30, 40], sums = new int[4];
        Gpu.For(0, sums.Length, i =>
        {
            sums[i] = a[i] + b[i];
            Console.WriteLine($"Hello from work item {i}: {a[i]} + {b[i]} = {sums[i]}");
        });
        Check.Same(sums, a.Zip(b, (x, y) => x + y));

        try
        {
            Gpu.For(0, sums.Length, i => sums[i] = a[i + 1]);
            throw new InvalidDataException("Reading past the end of an array did not throw.");
        }
        catch (IndexOutOfRangeException exception)
        {
            Console.WriteLine($"A mistake throws, as on the CPU: {exception.Message}");
        }
    }
}
