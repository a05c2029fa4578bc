using System.Buffers;
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Cil2Spv.Kernels;
using Cil2Spv.Memory;

namespace Cil2Spv.HostData;

/// <summary>
/// Numbers the objects of one family from 0, each once. With <c>byAddress</c> it knows objects by their addresses,
/// which is several times as fast: a set of bits tells that an object is new, and the hash table is filled only when
/// one comes up again. A collection can then make it miss an object, and the caller must start again without it.
/// </summary>
internal sealed class Family(Type root, bool byAddress) : IDisposable
{
    private const int LargestCount = 1 << 28;
    private const ulong GoldenRatio = 0x9E3779B97F4A7C15;

    private readonly AddressSet? seen = byAddress ? new() : null;

    // Not object[], whose stores would each check the element type.
    private Member[] members = [];
    private int[] table = [];
    private int mask = -1, tabledCount;

    public Type Root { get; } = root;

    public int Count { get; private set; }

    /// <summary>How many members have had their own references followed.</summary>
    public int Visited { get; set; }

    /// <summary>The exact types of the members.</summary>
    public List<ObjectShape> Shapes { get; } = [];

    public object this[int number] => members[number].Instance;

    /// <summary>As the indexer, for a loop in order: it starts to load a later member.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public object Next(int number)
    {
        int later = Math.Min(number + ClrLayout.PrefetchDistance, Count - 1);
        ClrLayout.Prefetch(ref Unsafe.As<Member, byte>(ref members[later]));
        return members[number].Instance;
    }

    /// <summary>Adds the object if it is new. <paramref name="expectedMore"/> is a hint at how many follow.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public int NumberOf(object instance, int expectedMore)
    {
        int known = seen is not null && seen.Add(ClrLayout.AddressOf(instance)) ? -1 : LookUp(instance);
        if (known >= 0)
        {
            return known;
        }

        if (Count == members.Length)
        {
            Grow(expectedMore);
        }

        members[Count].Instance = instance;
        return Count++;
    }

    /// <summary>
    /// Adds objects from the start of <paramref name="objects"/> for as long as they are new and of one type, and
    /// returns how many. This is the usual array of objects, and it spares the collector's work for each single store.
    /// </summary>
    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    public int AddRun(ReadOnlySpan<object?> objects, nint typeKey)
    {
        if (seen is null || objects.Length > members.Length - Count)
        {
            return 0;
        }

        // The copy is what gets checked, as another thread may change the source.
        Span<object?> run =
            MemoryMarshal.CreateSpan(ref Unsafe.As<Member, object?>(ref members[Count]), objects.Length);
        objects.CopyTo(run);
        int added = seen.AddRun(run, typeKey);
        run[added..].Clear();
        Count += added;
        return added;
    }

    public void Dispose()
    {
        ReturnMembers();
        ArrayPool<int>.Shared.Return(table);
        (members, table, Count) = ([], [], 0);
    }

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    private int LookUp(object instance)
    {
        if (Count >= (mask + 1) / 2)
        {
            ArrayPool<int>.Shared.Return(table);
            int size = 2 * (int)BitOperations.RoundUpToPowerOf2((uint)Math.Max(members.Length, Count + 1));
            table = ArrayPool<int>.Shared.Rent(size);
            Array.Clear(table, 0, size);
            (mask, tabledCount) = (size - 1, 0);
        }

        for (; tabledCount < Count; tabledCount++)
        {
            SlotOf(members[tabledCount].Instance) = tabledCount + 1;
        }

        return SlotOf(instance) - 1;
    }

    // A slot holds a member's number plus one. Addresses keep their order within a page, and pages are scattered.
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private ref int SlotOf(object instance)
    {
        ulong key = seen is not null
            ? (ulong)ClrLayout.AddressOf(instance) >> 4
            : (ulong)RuntimeHelpers.GetHashCode(instance) << 10;
        ulong page = (key >> 10) * GoldenRatio;
        int position = (int)(page >> 32) + (int)(key & 1023), step = (int)(page >> 16) | 1;
        while (true)
        {
            ref int slot = ref table[position & mask];
            if (slot == 0 || ReferenceEquals(members[slot - 1].Instance, instance))
            {
                return ref slot;
            }

            position += step;
        }
    }

    private void Grow(int expectedMore)
    {
        if (Count >= LargestCount)
        {
            throw new GpuException($"A launch can reach at most {LargestCount} objects of the family of {Root}.");
        }

        // The rest of a long array is worth reserving for only once its objects have proved to be many.
        long wanted = Count < 1024 ? Math.Max(16, 4 * Count) : Math.Max(2L * Count, (long)Count + expectedMore);
        Member[] grown = ArrayPool<Member>.Shared.Rent((int)Math.Min(wanted, LargestCount));
        Array.Copy(members, grown, Count);
        ReturnMembers();
        members = grown;
    }

    private void ReturnMembers()
    {
        Array.Clear(members, 0, Count);
        ArrayPool<Member>.Shared.Return(members);
    }

    private struct Member
    {
        public object Instance;
    }
}
