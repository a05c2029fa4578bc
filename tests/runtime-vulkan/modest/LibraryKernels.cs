using System.Numerics;

namespace Modest;

/// <summary>The library's sorts, scans, queries and matrix product.</summary>
static class LibraryKernels
{
    // Groups that hand results to each other need it.
    const string Ordered = "memory-model";

    // The side of a matrix.
    const int N = 141;

    static readonly int[] Ints = [.. Enumerable.Range(0, 20_011).Select(i => (int)(i * 2654435761L % 1009) - 500)];

    // Enough for the device to close a filter's gaps itself.
    static readonly int[] Many = [.. Ints, .. Ints, .. Ints, .. Ints];

    public static void Run(Judge judge, GpuDevice gpu)
    {
        Algorithms(judge, gpu);
        Scans(judge, gpu);
        Queries(judge, gpu);
    }

    static T[] As<T>() where T : INumber<T> => Array.ConvertAll(Ints, T.CreateTruncating);

    static bool Changes<T>(GpuDevice gpu, T[] values, Action<GpuBuffer<T>> change, IEnumerable<T> expected)
        where T : unmanaged
    {
        using GpuBuffer<T> buffer = gpu.Upload<T>(values);
        change(buffer);
        return buffer.ToArray().SequenceEqual(expected);
    }

    static bool Sums<T>(GpuDevice gpu, T[] values, Action<GpuBuffer<T>> scan) where T : unmanaged, INumber<T>
    {
        T total = T.Zero;
        return Changes(gpu, values, scan, values.Select(value => total += value));
    }

    static bool Sorts<T>(GpuDevice gpu, T[] keys, Action<GpuBuffer<T>> sort) where T : unmanaged =>
        Changes(gpu, keys, sort, keys.Order());

    static void Algorithms(Judge judge, GpuDevice gpu)
    {
        judge.Runs("sort of ints", () => Sorts(gpu, Ints, keys => keys.Sort()));
        judge.Runs("sort of a few floats", () => Sorts(gpu, As<float>()[..99], keys => keys.Sort()));
        judge.Runs("sort of doubles", () => Sorts(gpu, As<double>(), keys => keys.Sort()));
        judge.Runs("sort of bytes", () => Sorts(gpu, As<byte>(), keys => keys.Sort()), "storage8");
        judge.Runs("sort with items", () =>
        {
            using GpuBuffer<int> keys = gpu.Upload<int>(Ints);
            return Sorts(gpu, As<long>(), items => keys.Sort(items));
        });
        judge.Runs("fill of bytes", () =>
            Changes(gpu, As<byte>(), values => values.Fill((byte)7), Ints.Select(_ => (byte)7)));
        judge.Runs("matrix product", () => Multiplies<float>(gpu, (a, c) => GpuMatrix.Multiply(a, a, c, N, N, N)));
        judge.Runs("doubles", () => Multiplies<double>(gpu, (a, c) => GpuMatrix.Multiply(a, a, c, N, N, N)), "float64");
    }

    static void Scans(Judge judge, GpuDevice gpu)
    {
        judge.Runs("scan of ints", () => Sums(gpu, Ints, all => all.InclusiveScan()), Ordered);
        judge.Runs("scan of doubles", () => Sums(gpu, As<double>(), all => all.InclusiveScan()), $"float64 {Ordered}");
    }

    static bool Multiplies<T>(GpuDevice gpu, Action<GpuBuffer<T>, GpuBuffer<T>> square) where T : unmanaged, INumber<T>
    {
        T[] cells = Array.ConvertAll(Ints[..(N * N)], value => T.CreateChecked(value % 8));
        using GpuBuffer<T> matrix = gpu.Upload<T>(cells);
        return Changes(gpu, cells, product => square(matrix, product), cells.Select((_, at) =>
            T.CreateChecked(Enumerable.Range(0, N).Sum(k => Ints[at / N * N + k] % 8 * (Ints[k * N + at % N] % 8)))));
    }

    static bool IsOdd(int number) => number % 2 != 0;

    static bool Keeps(int[] values, Func<int[], int[]> filter) => filter(values).SequenceEqual(values.Where(IsOdd));

    static T Await<T>(Task<T> task) => task.GetAwaiter().GetResult();

    static void Queries(Judge judge, GpuDevice gpu)
    {
        judge.Runs("Sum of ints", () => Ints.AsGpu(gpu).Select(x => x * 3).Sum() == Ints.Sum() * 3, Ordered);
        judge.Runs("Sum of floats", () => As<float>().AsGpu(gpu).Sum() == Ints.Sum(), Ordered);
        judge.Runs("Average", () => Ints.AsGpu(gpu).Average() == Ints.Average(), Ordered);
        judge.Runs("Max", () => Ints.AsGpu(gpu).Max() == Ints.Max(), Ordered);
        judge.Runs("Count", () => Ints.AsGpu(gpu).Count(x => x > 9) == Ints.Count(x => x > 9), Ordered);
        judge.Runs("Any", () => Ints.AsGpu(gpu).Any(x => x == 508), Ordered);
        judge.Runs("Where", () => Keeps(Ints, all => all.AsGpu(gpu).Where(IsOdd).ToArray()), "storage8");
        judge.Runs("a task", () => Keeps(Many, all => Await(all.AsGpu(gpu).Where(IsOdd).ToArrayAsync())), "storage8");
        judge.Runs("CountBy", () => Ints.AsGpu(gpu).CountBy(1009, x => x + 500).SequenceEqual(
            Ints.Order().CountBy(x => x).Select(pair => pair.Value)), Ordered);
        judge.Runs("SumBy of a few keys", () => Ints.AsGpu(gpu).SumBy(8, x => x & 7, x => (long)x).SequenceEqual(
            Ints.GroupBy(x => x & 7).OrderBy(group => group.Key).Select(group => (long)group.Sum())));
        judge.Runs("SumBy of many keys", () =>
            Ints.AsGpu(gpu).SumBy(1009, x => x + 500, x => (decimal)x).SequenceEqual(
                Ints.Order().GroupBy(x => x).Select(group => (decimal)group.Sum())));
    }
}
