using Cil2Spv.Memory;
using Cil2Spv.Native;

namespace Cil2Spv.HostData;

/// <summary>
/// Pinned elements that hold references, and so travel as a copy. Overlapping ones share a region, so that they stay
/// aliases. The copy is staged under the number of one of their buffers.
/// </summary>
internal sealed unsafe class Region(int buffer, NativeSpan span, ValueLayout element)
{
    public int Buffer { get; } = buffer;

    public byte* Start { get; } = span.Host;

    public byte* End { get; private set; } = span.Host + span.Size;

    public ValueLayout Element { get; } = element;

    public bool IsWritten { get; set; }

    /// <summary>Where the elements that the launch can touch begin. The rest of the copy is never filled.</summary>
    public long UsedOffset { get; private set; }

    public long UsedCount { get; private set; }

    public static List<Region> FindAll(BoundLaunch bound)
    {
        NativeInterface* description = bound.Plan.Interface;
        List<Region> found = [], regions = [];
        for (int index = 0; index < description->BufferCount; index++)
        {
            if (bound.HasHostElements(index)
                && bound.Plan.ElementsOf(index, bound.ValueAt(description->Buffers[index].Path))
                    is { HasReferences: true } element)
            {
                found.Add(new Region(index, bound.SpanOf(index), element));
            }
        }

        found.Sort((left, right) => ((nuint)left.Start).CompareTo((nuint)right.Start));
        foreach (Region region in found)
        {
            if (regions.Count == 0 || region.Start >= regions[^1].End)
            {
                regions.Add(region);
            }
            else if (region.End > regions[^1].End)
            {
                regions[^1].End = region.End;
            }
        }

        regions.ForEach(region => region.FindUsedElements(bound));
        return regions;
    }

    public bool Contains(byte* host) => host >= Start && host < End;

    // A launch over a part of an array leaves the other elements, and the objects that only they lead to, at home.
    private void FindUsedElements(BoundLaunch bound)
    {
        long lowest = long.MaxValue, highest = 0;
        for (int index = 0; index < bound.Plan.Interface->BufferCount; index++)
        {
            byte* host = bound.SpanOf(index).Host;
            if (bound.HasHostElements(index) && Contains(host))
            {
                (long start, long end) = bound.ReachIn(index);
                if (start < end)
                {
                    lowest = Math.Min(lowest, host - Start + start);
                    highest = Math.Max(highest, Math.Min(host - Start + end, End - Start));
                }
            }
        }

        if (lowest < highest)
        {
            UsedOffset = lowest / Element.Size * Element.Size;
            UsedCount = (highest - UsedOffset + Element.Size - 1) / Element.Size;
        }
    }
}
