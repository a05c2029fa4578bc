namespace Cil2Spv.Native;

/// <summary>
/// Counts a device's live buffers, which the garbage collector cannot see, and starts a collection whenever their total
/// has doubled. Unlike <see cref="GC.AddMemoryPressure"/>, this costs nothing to a loop that disposes what it
/// allocates.
/// </summary>
internal sealed class MemoryLedger(long lowestThreshold)
{
    private readonly Lock gate = new();
    private long liveBytes, threshold;

    public long LiveBytes => Volatile.Read(ref liveBytes);

    public void Add(long size)
    {
        lock (gate)
        {
            liveBytes += size;
            // The new buffer is certainly in use, so only the others are worth a collection.
            if (liveBytes - size <= Math.Max(threshold, lowestThreshold))
            {
                return;
            }

            threshold = 2 * liveBytes;
        }

        GC.Collect(GC.MaxGeneration, GCCollectionMode.Forced, blocking: false);
    }

    public void Remove(long size, bool abandoned)
    {
        lock (gate)
        {
            liveBytes -= size;
            if (abandoned)
            {
                threshold = Math.Min(threshold, 2 * liveBytes);
            }
        }
    }
}
