using Cil2Spv.Algorithms;
using Cil2Spv.Memory;

namespace Cil2Spv.Queries;

/// <summary>
/// Sums values whose keys are in order. A work item takes a run of them, and adds each key that ends within the run to
/// its total, which no other work item does in that launch. The run's last key goes on to the next, shorter level.
/// </summary>
internal sealed class SortedSums<T>(GpuDevice device, int keyCount) : IDisposable
{
    private const int RunLength = 32;

    private readonly Scratch<Total<T>> totals = new(device, keyCount, BufferKind.Zeroed);

    /// <summary>Keys from the key count on are left out.</summary>
    public Total<T>[] SumParts(Scratch<Keyed<Total<T>>> parts)
    {
        using Scratch<Keyed<Total<T>>> rest = AllocateLevelAfter(parts.Count);
        SumLevel(parts.Count, rest, position => Sequence.At<Keyed<Total<T>>>(parts, position));
        return rest.Count > 1 ? SumParts(rest) : totals.ToArray();
    }

    /// <summary>The value of each key lies at its position in <paramref name="values"/>.</summary>
    public Total<T>[] SumValues(GpuBuffer<uint> keys, GpuBuffer<uint> positions, Scratch<T> values)
    {
        using Scratch<Keyed<Total<T>>> rest = AllocateLevelAfter(keys.Count);
        SumLevel(keys.Count, rest, position => new(
            Sequence.At<int>(keys, position),
            Total<T>.Of(Sequence.At<T>(values, Sequence.At<int>(positions, position)))));
        return rest.Count > 1 ? SumParts(rest) : totals.ToArray();
    }

    public void Dispose() => totals.Dispose();

    // A work item that throws leaves its part unwritten, and the next level, which is queued by then, trusts its key.
    private Scratch<Keyed<Total<T>>> AllocateLevelAfter(long count) =>
        new(device, Buffers.CountParts(count, RunLength), BufferKind.Zeroed);

    private void SumLevel(long count, object rest, [GpuKernel] Func<long, Keyed<Total<T>>> read) =>
        device.For(0, Buffers.CountParts(count, RunLength), run =>
        {
            long first = run * RunLength;
            int key = int.MaxValue;
            Total<T> total = default;
            for (int offset = 0, length = (int)Math.Min(count - first, RunLength); offset < length; offset++)
            {
                Keyed<Total<T>> next = read(first + offset);
                if (next.Key != key)
                {
                    Finish(key, total);
                    (key, total) = (next.Key, default);
                }

                total.Merge(key < keyCount ? next.Value : default);
            }

            Sequence.At<Keyed<Total<T>>>(rest, run) = new(key, total);
            Finish(count <= RunLength ? key : keyCount, total);
        });

    private void Finish(int key, Total<T> total)
    {
        if (key < keyCount)
        {
            Sequence.At<Total<T>>(totals, key).Merge(total);
        }
    }
}
