using ILGPU;
using ILGPU.Runtime;

namespace Bench.Rows.Kinds;

/// <summary>A matrix in compressed rows, with 4 to 19 entries near the diagonal in each.</summary>
static class Sparse
{
    [GpuKernel]
    public static void Apply(int row, ReadOnlySpan<int> starts, ReadOnlySpan<int> columns, ReadOnlySpan<float> values,
        ReadOnlySpan<float> x, Span<float> y)
    {
        float sum = 0;
        for (int j = starts[row]; j < starts[row + 1]; j++) sum += values[j] * x[columns[j]];
        y[row] = sum;
    }

    static void IlgpuApply(
        ArrayView<int> starts, ArrayView<int> columns, ArrayView<float> values, ArrayView<float> x, ArrayView<float> y)
    {
        int row = Grid.GlobalIndex.X;
        if (row >= y.IntLength) return;
        float sum = 0;
        for (int j = starts[row]; j < starts[row + 1]; j++) sum += values[j] * x[columns[j]];
        y[row] = sum;
    }

    public static Result Compare(Trial trial, int n)
    {
        var random = new Random(1);
        List<int> firsts = [0], places = [];
        for (int row = 0; row < n; row++)
        {
            for (int count = random.Next(4, 20); count > 0; count--) places.Add((row + random.Next(2000)) % n);
            firsts.Add(places.Count);
        }
        Shared<int> rows = trial.Share([.. firsts]), where = trial.Share([.. places]);
        Shared<float> entries = trial.Share(Data.Noise(places.Count, 1)), input = trial.Share(Data.Noise(n, 2));
        Shared<float> output = trial.Share(new float[n]);
        var (starts, columns, values, x, y) = (rows.Ours, where.Ours, entries.Ours, input.Ours, output.Ours);
        var kernel = trial.Ilgpu.LoadStreamKernel<
            ArrayView<int>, ArrayView<int>, ArrayView<float>, ArrayView<float>, ArrayView<float>>(IlgpuApply);
        Forms forms = new(
            () => trial.Gpu.Apply(n, starts, columns, values, x, y),
            () => trial.Gpu.For(0, n, row =>
            {
                float sum = 0;
                for (int j = starts[row]; j < starts[row + 1]; j++) sum += values[j] * x[columns[j]];
                y[row] = sum;
            }),
            () => trial.Gpu.For(0, n, [GpuKernel(Unchecked = true)] (int row) =>
                Apply(row, starts.AsSpan(), columns.AsSpan(), values.AsSpan(), x.AsSpan(), y.AsSpan())));
        return trial.Compare(new(n, 1), output,
            (_, row) => Apply(row, rows.Host, where.Host, entries.Host, input.Host, output.Host), forms,
            groups => kernel(groups, rows.Theirs, where.Theirs, entries.Theirs, input.Theirs, output.Theirs));
    }
}

/// <summary>Looks keys up in a table with linear probing that is half full. Half of the keys are in it.</summary>
static class HashSearch
{
    [GpuKernel]
    public static void Find(int i, ReadOnlySpan<int> keys, ReadOnlySpan<int> table, Span<int> slots)
    {
        int key = keys[i], slot = Hash(key) % table.Length;
        while (table[slot] != key && table[slot] != 0) slot = (slot + 1) % table.Length;
        slots[i] = table[slot] == key ? slot : -1;
    }

    static void IlgpuFind(ArrayView<int> keys, ArrayView<int> table, ArrayView<int> slots)
    {
        int i = Grid.GlobalIndex.X;
        if (i >= keys.IntLength) return;
        int key = keys[i], slot = Hash(key) % table.IntLength;
        while (table[slot] != key && table[slot] != 0) slot = (slot + 1) % table.IntLength;
        slots[i] = table[slot] == key ? slot : -1;
    }

    static int Hash(int key) => (int)((uint)key * 2654435761 >> 1);

    public static Result Compare(Trial trial, int n)
    {
        var random = new Random(1);
        int[] sought = [.. Enumerable.Range(0, n).Select(_ => random.Next(1, int.MaxValue))], filled = new int[n];
        for (int i = 0; i < n; i += 2)
        {
            int slot = Hash(sought[i]) % n;
            while (filled[slot] != 0) slot = (slot + 1) % n;
            filled[slot] = sought[i];
        }
        Shared<int> input = trial.Share(sought), known = trial.Share(filled), output = trial.Share(new int[n]);
        var (keys, table, slots) = (input.Ours, known.Ours, output.Ours);
        var kernel = trial.Ilgpu.LoadStreamKernel<ArrayView<int>, ArrayView<int>, ArrayView<int>>(IlgpuFind);
        Forms forms = new(
            () => trial.Gpu.Find(n, keys, table, slots),
            () => trial.Gpu.For(0, n, i =>
            {
                int key = keys[i], slot = Hash(key) % table.Length;
                while (table[slot] != key && table[slot] != 0) slot = (slot + 1) % table.Length;
                slots[i] = table[slot] == key ? slot : -1;
            }),
            () => trial.Gpu.For(0, n,
                [GpuKernel(Unchecked = true)] (int i) => Find(i, keys.AsSpan(), table.AsSpan(), slots.AsSpan())));
        return trial.Compare(new(n, 1), output, (_, i) => Find(i, sought, filled, output.Host), forms,
            groups => kernel(groups, input.Theirs, known.Theirs, output.Theirs));
    }
}
