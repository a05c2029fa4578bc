using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Cil2Spv.Memory;

namespace Cil2Spv.HostData;

/// <summary>
/// A set of objects' addresses, as one bit for each 16 bytes of the heap pages that they lie in. For a million objects
/// it fits the processor's cache, which a hash table does not.
/// </summary>
internal sealed class AddressSet
{
    private const int GranuleShift = 4, PageShift = 17;
    private const int WordsPerPage = 1 << (PageShift - GranuleShift - 6);

    private readonly Dictionary<nint, ulong[]?> pages = [];
    private nint latestPage = -1;
    private ulong[] latestWords = [];

    /// <summary>Returns whether the address is new.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public bool Add(nint address)
    {
        if (address >>> PageShift != latestPage)
        {
            TurnTo(address >>> PageShift);
        }

        int granule = (int)(address >>> GranuleShift);
        ref ulong word = ref latestWords[(granule >> 6) & (WordsPerPage - 1)];
        ulong before = word;
        word = before | 1UL << granule;
        return word != before;
    }

    /// <summary>Adds the leading objects that are new and of this type, and returns their number.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public int AddRun(Span<object?> objects, nint typeKey)
    {
        for (int index = 0; index < objects.Length; index++)
        {
            int later = Math.Min(index + 2 * ClrLayout.PrefetchDistance, objects.Length - 1);
            ClrLayout.Prefetch(ref Unsafe.As<object?, byte>(ref objects[later]));
            object? next = objects[index];
            if (next is null || ClrLayout.TypeKeyOf(next) != typeKey || !Add(ClrLayout.AddressOf(next)))
            {
                return index;
            }
        }

        return objects.Length;
    }

    private void TurnTo(nint page)
    {
        latestWords = CollectionsMarshal.GetValueRefOrAddDefault(pages, page, out _) ??= new ulong[WordsPerPage];
        latestPage = page;
    }
}
