namespace Cil2Spv.Algorithms;

/// <summary>
/// A stable sort by comparisons, without workgroups. The first pass sorts short runs by counting, for each key, those
/// that go before it. Each later pass merges pairs of runs; a work item finds its piece of the result by a binary search
/// (Odeh, Green, Mwassi, Shmueli and Birk, "Merge Path", 2012).
/// </summary>
internal static class MergeSort
{
    /// <summary>Up to here a GPU sorts all keys as one run, which costs less than more launches would.</summary>
    public const int LongestRun = 1024;

    private const int ShortRun = 16, Piece = 8;

    [StructsOnly]
    public static void SortStructs<T>(GpuBuffer<T> keys, SortItems items)
        where T : unmanaged => Sort(keys, items, default(DefaultOrder<T>));

    public static void Sort<T, TOrder>(GpuBuffer<T> keys, SortItems items, TOrder order)
        where T : unmanaged
        where TOrder : unmanaged, IOrder<T>
    {
        GpuDevice device = keys.Device;
        using var passes = new SortPasses<T>(keys, items);
        int run = device.IsVulkan && keys.Count <= LongestRun ? LongestRun : ShortRun;
        device.SortRuns(keys.Length, passes.Next(), order, run);
        for (long width = run; width < keys.Count; width *= 2)
        {
            device.MergeRuns(Buffers.CountParts(keys.Count, Piece), passes.Next(), order, width);
        }

        passes.Finish();
    }

    [GpuKernel(GroupSize = [64])]
    internal static void SortRuns<T, TOrder>(int index, SortPass<T> pass, TOrder order, int run)
        where T : unmanaged
        where TOrder : unmanaged, IOrder<T>
    {
        int start = index & -run, own = index - start, place = 0;
        ReadOnlySpan<T> keys = pass.Keys.AsSpan().Slice(start, Math.Min(run, pass.Keys.Length - start));
        T key = keys[own];
        for (int other = 0; other < keys.Length; other++)
        {
            // An earlier key goes first unless this one must, and a later one only if it must.
            bool isEarlier = other < own;
            T rival = keys[other];
            bool swaps = order.Precedes(isEarlier ? key : rival, isEarlier ? rival : key);
            place += swaps != isEarlier && other != own ? 1 : 0;
        }

        pass.Move(key, index, start + place);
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
