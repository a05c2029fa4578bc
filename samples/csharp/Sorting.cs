// Ranks runners by their times. The sort is stable, so runners with equal times keep their order.
using Cil2Spv;

static class Sorting
{
    public static void Run(bool small)
    {
        int count = small ? 20_000 : 5_000_000;
        var random = new Random(1);
        float[] seconds = [.. Enumerable.Range(0, count).Select(_ => random.Next(75_000, 200_000) / 10f)];

        GpuDevice gpu = Gpu.Default;
        using GpuBuffer<float> keys = gpu.Upload(seconds);
        using GpuBuffer<int> runners = gpu.Range(0, count).ToBuffer();
        keys.Sort(runners);

        foreach (int runner in runners.Slice(0, 3).ToArray())
            Console.WriteLine($"Runner {runner}: {seconds[runner]:F1} s");
        Check.Same(runners.ToArray(), Enumerable.Range(0, count).OrderBy(runner => seconds[runner]));
    }
}
