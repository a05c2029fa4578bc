namespace Cil2Spv.HostData;

/// <summary>
/// Runs a loop over numbered objects in blocks that fit the cache, on all cores if that is worth waking them.
/// </summary>
internal static class Blocks
{
    private const int BlockLength = 2048;
    private const long ParallelBytes = 1 << 20;

    /// <summary>Calls <paramref name="body"/> with the start and the end of each block.</summary>
    public static void Run(int count, long bytes, Action<int, int> body)
    {
        // A few long arrays are spread over the cores too.
        int length =
            bytes < ParallelBytes ? BlockLength : Math.Clamp(count / (8 * Environment.ProcessorCount), 1, BlockLength);
        int blockCount = (count + length - 1) / length;
        if (bytes >= ParallelBytes && blockCount > 1)
        {
            Parallel.For(0, blockCount, RunBlock);
            return;
        }

        for (int block = 0; block < blockCount; block++)
        {
            RunBlock(block);
        }

        void RunBlock(int block) => body(block * length, Math.Min(count, (block + 1) * length));
    }
}
