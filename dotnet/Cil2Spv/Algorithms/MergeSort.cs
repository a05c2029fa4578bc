using Cil2Spv.Device;

namespace Cil2Spv.Algorithms;

/// <summary>
/// A stable sort by comparisons. The first pass sorts short runs by counting, for each key, those that go before it.
/// Each later pass merges pairs of runs; a work item finds its piece of the result by a binary search (Odeh, Green,
/// Mwassi, Shmueli and Birk, "Merge Path", 2012).
/// </summary>
internal static class MergeSort
{
    /// <summary>Up to here a GPU sorts all keys as one run, which costs less than more launches would.</summary>
    public const int FewKeys = 2048;

    private const int Run = 16, Piece = 8;

    // Among few keys, a team of work items counts for each.
    private const int Threads = 128, TeamSize = 32;

    [OnlyFor(TypeArguments.Structs)]
    public static void SortStructs<T>(GpuBuffer<T> keys, SortItems items)
        where T : unmanaged => Sort(keys, items, default(DefaultOrder<T>));

    public static void Sort<T, TOrder>(GpuBuffer<T> keys, SortItems items, TOrder order)
        where T : unmanaged
        where TOrder : unmanaged, IOrder<T>
    {
        GpuDevice device = keys.Device;
        using var passes = new SortPasses<T>(keys, items);
        if (device.IsVulkan && keys.Count <= FewKeys)
        {
            device.SortFew((int)Buffers.CountParts(keys.Count * TeamSize, Threads) * Threads, passes.Next(), order);
        }
        else
        {
            device.SortRuns(keys.Length, passes.Next(), order);
            for (long width = Run; width < keys.Count; width *= 2)
            {
                device.MergeRuns(Buffers.CountParts(keys.Count, Piece), passes.Next(), order, width);
            }
        }

        passes.Finish();
    }

    [GpuKernel(GroupSize = [Threads])]
    internal static void SortFew<T, TOrder>(int index, SortPass<T> pass, TOrder order)
        where T : unmanaged
        where TOrder : unmanaged, IOrder<T>
    {
        ref int place = ref Workgroup.Shared<int>(Threads / TeamSize)[Workgroup.LocalIndex / TeamSize];
        ReadOnlySpan<T> keys = pass.Keys.AsSpan();
        int own = index / TeamSize, member = index % TeamSize;
        if (own < keys.Length)
        {
            Relaxed.Add(ref place, CountBefore(keys, own, order, member, TeamSize));
        }

        Workgroup.Barrier();
        if (own < keys.Length && member == 0)
        {
            pass.Move(keys[own], own, place);
        }
    }

    [GpuKernel]
    internal static void SortRuns<T, TOrder>(int index, SortPass<T> pass, TOrder order)
        where T : unmanaged
        where TOrder : unmanaged, IOrder<T>
    {
        int start = index & -Run;
        ReadOnlySpan<T> keys = pass.Keys.AsSpan().Slice(start, Math.Min(Run, pass.Keys.Length - start));
        pass.Move(keys[index - start], index, start + CountBefore(keys, index - start, order, first: 0, step: 1));
    }

    [GpuKernel]
    internal static void MergeRuns<T, TOrder>(long piece, SortPass<T> pass, TOrder order, long width)
        where T : unmanaged
        where TOrder : unmanaged, IOrder<T>
    {
        ReadOnlySpan<T> keys = pass.Keys.AsSpan();
        int first = (int)(piece * Piece), start = (int)(first & -(2 * width));
        int middle = (int)Math.Min(start + width, keys.Length), end = (int)Math.Min(start + 2 * width, keys.Length);
        int left = start + CountFromLeft(keys[start..middle], keys[middle..end], order, first - start);
        int right = middle + (first - left);
        for (int done = 0; done < Math.Min(Piece, end - first); done++)
        {
            bool takesRight = left == middle || (right < end && order.Precedes(keys[right], keys[left]));
            int from = takesRight ? right++ : left++;
            pass.Move(keys[from], from, first + done);
        }
    }

    private static int CountBefore<T, TOrder>(ReadOnlySpan<T> keys, int own, TOrder order, int first, int step)
        where TOrder : IOrder<T>
    {
        T key = keys[own];
        int count = 0;
        for (int other = first; other < keys.Length; other += step)
        {
            // An earlier key goes first unless this one must, and a later one only if it must.
            bool isEarlier = other < own;
            T rival = keys[other];
            bool swaps = order.Precedes(isEarlier ? key : rival, isEarlier ? rival : key);
            count += swaps != isEarlier && other != own ? 1 : 0;
        }

        return count;
    }

    // How many of the first `count` merged keys come from the left run.
    private static int CountFromLeft<T, TOrder>(ReadOnlySpan<T> left, ReadOnlySpan<T> right, TOrder order, int count)
        where TOrder : IOrder<T>
    {
        int low = Math.Max(0, count - right.Length), high = Math.Min(count, left.Length);
        while (low < high)
        {
            int tried = (low + high) >>> 1;
            (low, high) = order.Precedes(right[count - 1 - tried], left[tried]) ? (low, tried) : (tried + 1, high);
        }

        return low;
    }
}
