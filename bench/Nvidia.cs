using System.Runtime.InteropServices;

namespace Bench;

/// <summary>
/// Times CUB and cuBLAS through nvidia.cu, which <c>make bench</c> builds where nvcc exists. A time is that of one call
/// and one wait, by the host's clock. It is null without the library.
/// </summary>
static class Nvidia
{
    const string Library = "libbench_nvidia.so";

    enum Work { Sum, Scan, Sort, Histogram, Product }

    static readonly bool IsBuilt = File.Exists(Path.Combine(AppContext.BaseDirectory, Library));

    /// <summary>Includes copying the sum to the host, as a query does.</summary>
    public static double? Sum(float[] values, Func<float, bool> isRight) =>
        Time(Work.Sum, values.Length, values, 1, sums => isRight(sums[0]));

    /// <summary>Counts values from 0 to 255, and copies the counts to the host.</summary>
    public static double? Histogram(int[] values, Func<int[], bool> isRight) =>
        Time(Work.Histogram, values.Length, values, 256, isRight);

    public static double? InclusiveScan(int[] values, Func<int[], bool> isRight) =>
        Time(Work.Scan, values.Length, values, values.Length, isRight);

    public static double? Sort(uint[] keys, Func<uint[], bool> isRight) =>
        Time(Work.Sort, keys.Length, keys, keys.Length, isRight);

    public static double? Multiply(float[] a, float[] b, int rows, Func<float[], bool> isRight) =>
        Time(Work.Product, rows, [.. a, .. b], rows * rows, isRight);

    static double? Time<T>(Work work, int size, T[] input, int outputCount, Func<T[], bool> isRight) where T : unmanaged
    {
        if (!IsBuilt) return null;
        nint job = nvidia_prepare(work, size, ref First(input), input.Length, outputCount);
        if (job == 0) throw new InvalidOperationException($"CUDA could not prepare the {work}");
        try
        {
            var output = new T[outputCount];
            Run(outputCount);
            Data.Verify(isRight(output), "NVIDIA's library");
            return Clock.Median(() => Run(work is Work.Sum or Work.Histogram ? outputCount : 0), Clock.Briefly);

            void Run(int copied) => Data.Verify(nvidia_run(job, ref First(output), copied), "CUDA");
        }
        finally
        {
            nvidia_release(job);
        }
    }

    static ref byte First(Array array) => ref MemoryMarshal.GetArrayDataReference(array);

    [DllImport(Library)]
    static extern nint nvidia_prepare(Work work, int size, ref byte input, nint inputCount, nint outputCount);

    [DllImport(Library)]
    static extern bool nvidia_run(nint job, ref byte output, nint count);

    [DllImport(Library)]
    static extern void nvidia_release(nint job);
}
