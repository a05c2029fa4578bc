using System.Runtime.InteropServices;
using ILGPU;

namespace Bench;

/// <summary>
/// Times CUB, cuBLAS and kernels in CUDA C++ through nvidia.cu, which <c>make bench</c> builds where nvcc exists. A
/// library's time is that of one call and one wait, by the host's clock. All times are null without nvidia.cu.
/// </summary>
static class Nvidia
{
    const string Library = "libbench_nvidia.so";

    public enum Work
    {
        Sum, Scan, Sort, Histogram, Product,
        Saxpy, Mandelbrot, NBody, NaiveProduct, TiledProduct, Convolution, BlackScholes,
    }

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

    /// <summary>Times a kernel as ours are timed, at its best group size. It overwrites the output.</summary>
    public static double? Kernel<TInput, TOutput>(
        Work work, int size, TInput[][] inputs, TOutput[] output, IEnumerable<Index2D> groups,
        Func<TOutput[], bool> isRight)
        where TInput : unmanaged where TOutput : unmanaged
    {
        if (!IsBuilt) return null;
        TInput[] input = new TInput[inputs.Sum(part => part.Length)];
        for (int part = 0, start = 0; part < inputs.Length; start += inputs[part++].Length)
            inputs[part].CopyTo(input, start);
        nint job = Prepare(work, size, input, output);
        try
        {
            Launch(groups.First());
            Wait(Words(output));
            Data.Verify(isRight(output), "CUDA C++");
            return Groups.TimeBest(groups, Launch, () => Wait(0), Clock.Briefly).Time;
        }
        finally
        {
            nvidia_release(job);
        }

        void Launch(Index2D group) => Data.Verify(nvidia_launch(job, group.X, group.Y), "CUDA");
        void Wait(int copied) => Data.Verify(nvidia_wait(job, ref First(output), copied), "CUDA");
    }

    static nint Prepare<TInput, TOutput>(Work work, int size, TInput[] input, TOutput[] output)
        where TInput : unmanaged where TOutput : unmanaged
    {
        nint job = nvidia_prepare(work, size, ref First(input), Words(input), ref First(output), Words(output));
        return job != 0 ? job : throw new InvalidOperationException($"CUDA could not prepare the {work}");
    }

    static int Words<T>(T[] array) where T : unmanaged => MemoryMarshal.Cast<T, int>(array.AsSpan()).Length;

    static double? Time<T>(Work work, int size, T[] input, int outputCount, Func<T[], bool> isRight) where T : unmanaged
    {
        if (!IsBuilt) return null;
        var output = new T[outputCount];
        nint job = Prepare(work, size, input, output);
        try
        {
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
    static extern nint nvidia_prepare(
        Work work, int size, ref byte input, nint inputCount, ref byte output, nint outputCount);

    [DllImport(Library)]
    static extern bool nvidia_launch(nint job, int groupWidth, int groupHeight);

    [DllImport(Library)]
    static extern bool nvidia_wait(nint job, ref byte output, nint count);

    [DllImport(Library)]
    static extern bool nvidia_run(nint job, ref byte output, nint count);

    [DllImport(Library)]
    static extern void nvidia_release(nint job);
}
