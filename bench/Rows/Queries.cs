using ILGPU;
using ILGPU.Algorithms;
using ILGPU.Algorithms.HistogramOperations;
using ILGPU.Algorithms.ScanReduceOperations;
using ILGPU.Runtime;

namespace Bench.Rows;

/// <summary>
/// Queries beside ILGPU.Algorithms, CUB and PLINQ. Each time includes bringing the result to the host.
/// </summary>
static class Queries
{
    const string Plinq = "PLINQ";

    public static IEnumerable<Row> Rows(Machine machine)
    {
        int power = machine.Size(26, 16), large = 1 << power, odd = machine.Size(10_000_019, 50_021);
        (int, string)[] sizes = [(1000, "10^3"), (100_000, "10^5"), (odd, $"{odd}"), (large, $"2^{power}")];
        foreach ((int count, string size) in sizes)
        {
            yield return new($"Query: Sum, {size} floats", () => CompareSum(machine, count));
            yield return new($"Query: CountBy, 256 keys, {size} ints", () => CompareCountBy(machine, Keys(count, 256)));
        }
        yield return new($"Query: CountBy, 256 keys, 2^{power} sorted",
            () => CompareCountBy(machine, [.. Enumerable.Range(0, large).Select(i => i / (large / 256))]));
        yield return new($"Query: CountBy, 256 keys, 2^{power} equal", () => CompareCountBy(machine, new int[large]));
        yield return new($"Query: Where, Select, Sum, 2^{power} floats", () => CompareFusion(machine, large));
        yield return new(
            $"Query: Where, Select, Sum from a host array, {odd} floats",
            () => CompareOnHostArray(machine, odd));
        yield return new($"Query: Where, ToArray, {odd} floats", () => CompareFilter(machine, odd));
        foreach (int keyCount in (int[])[8, 256, 65536])
            yield return new(
                $"Query: SumBy, {keyCount} keys, {odd} decimals",
                () => CompareSumBy(machine, odd, keyCount));
    }

    static int[] Keys(int count, int keyCount) =>
        Array.ConvertAll(Data.Noise(count, 3), share => (int)(share * keyCount));

    static double Time<T>(string who, Func<T> run, Func<T, bool> isRight)
    {
        Data.Verify(isRight(run()), who);
        return Clock.Median(() => run(), Clock.Briefly);
    }

    static Func<float, bool> IsNear(double expected) => actual => Data.Near(expected, actual, 1e-4);

    static Result CompareSum(Machine machine, int count)
    {
        float[] values = Data.Noise(count, 1);
        Func<float, bool> isRight = IsNear(values.Sum());
        using GpuBuffer<float> buffer = machine.Ours.Upload(values);
        double ours = Time("cil2spv", () => buffer.AsGpu().Sum(), isRight);
        double plinq = Time(Plinq, () => values.AsParallel().Sum(), isRight);
        if (machine.Ilgpu is not Accelerator accelerator) return new(ours, Plinq, plinq);

        using MemoryBuffer1D<float, Stride1D.Dense> input = accelerator.Allocate1D(values),
            output = accelerator.Allocate1D<float>(1);
        var reduce = accelerator.CreateReduction<float, Stride1D.Dense, AddFloat>();
        float[] sum = new float[1];
        double theirs = Time(Peer.Name, () =>
        {
            reduce(accelerator.DefaultStream, input.View, output.View);
            output.CopyToCPU(sum);
            return sum[0];
        }, isRight);
        return new(ours, Peer.Name, theirs, $"{Plinq}: {Table.Format(plinq)}") { Nvidia = Nvidia.Sum(values, isRight) };
    }

    static Result CompareCountBy(Machine machine, int[] keys)
    {
        int[] expected = new int[256];
        foreach (int key in keys) expected[key]++;
        Func<int[], bool> isRight = counts => counts.SequenceEqual(expected);
        using GpuBuffer<int> buffer = machine.Ours.Upload(keys);
        double ours = Time("cil2spv", () => buffer.AsGpu().CountBy(256, key => key), isRight);
        double plinq = Time(Plinq, () => TallyInParallel<int>(keys, 256, _ => 1), isRight);
        if (machine.Ilgpu is not Accelerator accelerator) return new(ours, Plinq, plinq);

        using MemoryBuffer1D<int, Stride1D.Dense> input = accelerator.Allocate1D(keys),
            bins = accelerator.Allocate1D<int>(256), overflow = accelerator.Allocate1D<int>(1);
        double theirs = Time(Peer.Name, () =>
        {
            bins.MemSetToZero();
            accelerator.Histogram<int, Stride1D.Dense, OwnBin>(
                accelerator.DefaultStream,
                input.View,
                bins.View,
                overflow.View);
            return bins.GetAsArray1D();
        }, isRight);
        return new(ours, Peer.Name, theirs, $"{Plinq}: {Table.Format(plinq)}")
        {
            Nvidia = Nvidia.Histogram(keys, isRight),
        };
    }

    static Result CompareFusion(Machine machine, int count)
    {
        float[] values = Data.Noise(count, 1);
        using GpuBuffer<float> buffer = machine.Ours.Upload(values);
        Func<float, bool> isRight = IsNear(SumSquaresInParallel(values));
        double ours = Time("cil2spv", () => buffer.AsGpu().Where(v => v > 0.5f).Select(v => v * v).Sum(), isRight);
        return new(ours, "our plain Sum", Time("cil2spv", () => buffer.AsGpu().Sum(), IsNear(values.Sum())));
    }

    static Result CompareOnHostArray(Machine machine, int count)
    {
        float[] values = Data.Noise(count, 1);
        Func<float, bool> isRight = IsNear(SumSquaresInParallel(values));
        double ours =
            Time("cil2spv", () => values.AsGpu(machine.Ours).Where(v => v > 0.5f).Select(v => v * v).Sum(), isRight);
        return new(ours, Plinq, Time(Plinq, () => SumSquaresInParallel(values), isRight));
    }

    static Result CompareFilter(Machine machine, int count)
    {
        float[] values = Data.Noise(count, 1), expected = Array.FindAll(values, v => v > 0.9f);
        Func<float[], bool> isRight = kept => kept.SequenceEqual(expected);
        using GpuBuffer<float> buffer = machine.Ours.Upload(values);
        double ours = Time("cil2spv", () => buffer.AsGpu().Where(v => v > 0.9f).ToArray(), isRight);
        return new(
            ours,
            Plinq,
            Time(Plinq, () => values.AsParallel().AsOrdered().Where(v => v > 0.9f).ToArray(), isRight));
    }

    static Result CompareSumBy(Machine machine, int count, int keyCount)
    {
        int[] keys = Keys(count, keyCount);
        decimal[] expected = TallyInParallel(keys, keyCount, Price);
        Func<decimal[], bool> isRight = sums => sums.SequenceEqual(expected);
        using GpuBuffer<int> buffer = machine.Ours.Upload(keys);
        double ours = Time("cil2spv", () => buffer.AsGpu().SumBy(keyCount, key => key, Price), isRight);
        return new(ours, Plinq, Time(Plinq, () => TallyInParallel(keys, keyCount, Price), isRight));
    }

    static decimal Price(int key) => (key + 1) * 0.01m;

    static float SumSquaresInParallel(float[] values) =>
        values.AsParallel().Where(v => v > 0.5f).Select(v => v * v).Sum();

    // An array for each thread, which is many times quicker than GroupBy.
    static T[] TallyInParallel<T>(int[] keys, int keyCount, Func<int, T> value) where T : System.Numerics.INumber<T> =>
        keys.AsParallel().Aggregate(
            () => new T[keyCount],
            (sums, key) =>
            {
                sums[key] += value(key);
                return sums;
            },
            (left, right) => [.. left.Zip(right, (first, second) => first + second)],
            sums => sums);

    public readonly struct OwnBin : IComputeSingleBinOperation<int, Index1D>
    {
        public Index1D ComputeHistogramBin(int value, Index1D numBins) => value;
    }
}
