using ILGPU;
using ILGPU.Algorithms;
using ILGPU.Algorithms.RadixSortOperations;
using ILGPU.Algorithms.ScanReduceOperations;
using ILGPU.Runtime;

namespace Bench.Rows;

/// <summary>
/// The library's scan and sort against ILGPU.Algorithms and CUB. Each time is of one call and one wait.
/// </summary>
static class Algorithms
{
    public static IEnumerable<Row> Rows(Machine machine)
    {
        int power = machine.Size(26, 16), odd = machine.Size(10_000_019, 100_003);
        (string Name, int Count)[] sizes =
            [($"2^{power}", 1 << power), ($"{odd}", odd), ("10^5", 100_000), ("10^3", 1000)];
        foreach ((string name, int count) in sizes)
            yield return new($"Inclusive scan, {name} ints", () => CompareScan(machine, count));
        foreach ((string name, int count) in sizes)
            yield return new($"Sort, {name} uints", () => CompareSort(machine, RandomKeys(count)));
        yield return new($"Sort, {odd} sorted uints", () =>
            CompareSort(machine, [.. Enumerable.Range(0, odd).Select(i => (uint)((long)i * uint.MaxValue / odd))]));
        yield return new($"Sort, {odd} equal uints", () => CompareSort(machine, [.. Enumerable.Repeat(7u, odd)]));
    }

    static uint[] RandomKeys(int count)
    {
        uint[] keys = new uint[count];
        ulong state = 1;
        foreach (ref uint key in keys.AsSpan()) key = (uint)((state = Data.Advance(state)) >> 32);
        return keys;
    }

    static Result CompareScan(Machine machine, int count)
    {
        int[] values = [.. RandomKeys(count).Select(key => (int)(key >> 24))];
        double ours = TimeOurs(machine, values, buffer => buffer.InclusiveScan(), IsRight);
        double? nvidia = Nvidia.InclusiveScan(values, IsRight);
        if (machine.Ilgpu is not Accelerator accelerator)
            return new(ours, "a loop", TimeOnHost(values, ScanOnHost)) { Nvidia = nvidia };

        var scan = accelerator.CreateScan<int, Stride1D.Dense, Stride1D.Dense, AddInt32>(ScanKind.Inclusive);
        using MemoryBuffer1D<int, Stride1D.Dense> input = accelerator.Allocate1D(values),
            output = accelerator.Allocate1D<int>(count),
            scratch = accelerator.Allocate1D<int>(accelerator.ComputeScanTempStorageSize<int>(count));
        double theirs = Clock.Median(() =>
        {
            scan(accelerator.DefaultStream, input.View, output.View, scratch.View);
            accelerator.Synchronize();
        }, Clock.Briefly);
        Data.Verify(IsRight(output.GetAsArray1D()), Peer.Name);
        return new(ours, Peer.Name, theirs) { Nvidia = nvidia };

        bool IsRight(int[] sums)
        {
            int wrong = sums[0] ^ values[0];
            for (int i = 1; i < count; i++) wrong |= (sums[i] - sums[i - 1]) ^ values[i];
            return wrong == 0;
        }

        static void ScanOnHost(int[] sums)
        {
            for (int i = 1; i < sums.Length; i++) sums[i] += sums[i - 1];
        }
    }

    static Result CompareSort(Machine machine, uint[] keys)
    {
        ulong digest = Digest(keys);
        double ours = TimeOurs(machine, keys, buffer => buffer.Sort(), IsRight);
        double? nvidia = Nvidia.Sort(keys, IsRight);
        if (machine.Ilgpu is not Accelerator accelerator)
            return new(ours, "Array.Sort", TimeOnHost(keys, Array.Sort)) { Nvidia = nvidia };

        var sort = accelerator.CreateRadixSort<uint, Stride1D.Dense, AscendingUInt32>();
        using MemoryBuffer1D<uint, Stride1D.Dense> input = accelerator.Allocate1D(keys),
            sorted = accelerator.Allocate1D<uint>(keys.Length);
        using var scratch = accelerator.Allocate1D<int>(
            accelerator.ComputeRadixSortTempStorageSize<uint, AscendingUInt32>(keys.Length));
        double theirs = Clock.Median(() =>
        {
            sort(accelerator.DefaultStream, sorted.View, scratch.View);
            accelerator.Synchronize();
        }, Clock.Briefly, prepare: () =>
        {
            sorted.View.CopyFrom(input.View);
            accelerator.Synchronize();
        });
        Data.Verify(IsRight(sorted.GetAsArray1D()), Peer.Name);
        return new(ours, Peer.Name, theirs) { Nvidia = nvidia };

        bool IsRight(uint[] result)
        {
            bool ascends = true;
            for (int i = 1; i < result.Length; i++) ascends &= result[i - 1] <= result[i];
            return ascends && Digest(result) == digest;
        }
    }

    /// <summary>The same for the same keys in any order.</summary>
    static ulong Digest(uint[] keys)
    {
        ulong digest = 0;
        foreach (uint key in keys) digest += Data.Advance(key) >> 17 ^ Data.Advance(key);
        return digest;
    }

    static double TimeOurs<T>(Machine machine, T[] values, Action<GpuBuffer<T>> work, Func<T[], bool> isRight)
        where T : unmanaged
    {
        GpuDevice gpu = machine.Ours;
        using GpuBuffer<T> input = gpu.Upload(values), buffer = gpu.Allocate<T>(values.Length);
        double time = Clock.Median(() =>
        {
            work(buffer);
            gpu.Synchronize();
        }, prepare: () =>
        {
            input.CopyTo(buffer);
            gpu.Synchronize();
        });
        Data.Verify(isRight(buffer.ToArray()), "cil2spv");
        return time;
    }

    static double TimeOnHost<T>(T[] values, Action<T[]> work)
    {
        var copy = new T[values.Length];
        return Clock.Median(() => work(copy), Clock.Briefly, prepare: () => values.CopyTo(copy, 0));
    }
}
