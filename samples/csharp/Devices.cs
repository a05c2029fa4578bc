// Runs one launch on each device, and then on all at once. A combination shares it out by their measured speeds.
using Cil2Spv;

static class Devices
{
    public static void Run(bool small)
    {
        int count = small ? 20_000 : 500_000;
        int[] expected = new int[count];
        Clock.Time(Gpu.Cpu.Name, () => CountDivisors(Gpu.Cpu, expected));

        // Gpu.Everything is such a combination too, but leaves out software drivers.
        GpuDevice all = Gpu.Combine([.. Gpu.Devices, Gpu.Cpu]);
        foreach (GpuDevice device in Gpu.Devices.Append(all))
        {
            int[] divisors = new int[count];
            for (int run = 1; run <= 3; run++)
                Clock.Time($"run {run} on {device.Name}", () => CountDivisors(device, divisors));
            Check.Same(divisors, expected);
        }
    }

    static void CountDivisors(GpuDevice device, int[] divisors) => device.For(1, divisors.Length, number =>
    {
        int found = 0;
        for (int factor = 1; factor * factor <= number; factor++)
            if (number % factor == 0) found += factor * factor == number ? 1 : 2;
        divisors[number] = found;
    });
}
