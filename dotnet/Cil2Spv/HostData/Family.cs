using System.Buffers;
using System.Numerics;
using System.Runtime.CompilerServices;

namespace Cil2Spv.HostData;

/// <summary>
/// Numbers the objects of one family from 0, each once. With <c>byAddress</c> the table is hashed by address, so that
/// objects which lie together are looked up together; a collection can then make it miss an object, and the caller must
/// start again without it.
/// </summary>
internal sealed class Family(Type root, bool byAddress) : IDisposable
{
    private const int LargestCount = 1 << 29;
    private const ulong GoldenRatio = 0x9E3779B97F4A7C15;

    // Not object[], whose stores would each check the element type.
    private Member[] members = [];
    private int[] table = [];
    private int mask = -1, capacity;

    public Type Root { get; } = root;

    public int Count { get; private set; }

    /// <summary>How many members have had their own references followed.</summary>
    public int Visited { get; set; }

    /// <summary>The exact types of the members.</summary>
    public List<ObjectShape> Shapes { get; } = [];

    public object this[int number] => members[number].Instance;

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public int NumberOf(object instance, int expectedMore)
    {
        if (Count == capacity)
        {
            Grow(expectedMore);
        }

        ref int slot = ref Find(instance);
        if (slot == 0)
        {
            members[Count].Instance = instance;
            slot = ++Count;
        }

        return slot - 1;
    }

    public void Dispose()
    {
        ReturnArrays(members, table);
        (members, table, Count, capacity) = ([], [], 0, 0);
    }

    // A slot holds a member's number plus one. Addresses keep their order within a page, and pages are scattered.
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private ref int Find(object instance)
    {
        ulong key = byAddress
            ? (ulong)Unsafe.ByteOffset(ref Unsafe.NullRef<byte>(), ref ClrLayout.DataOf(instance)) >> 4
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
        capacity = (int)BitOperations.RoundUpToPowerOf2((uint)Math.Min(wanted, LargestCount));
        (Member[] oldMembers, int[] oldTable) = (members, table);
        members = ArrayPool<Member>.Shared.Rent(capacity);
        table = ArrayPool<int>.Shared.Rent(2 * capacity);
        mask = 2 * capacity - 1;
        Array.Clear(table, 0, 2 * capacity);
        Array.Copy(oldMembers, members, Count);
        for (int number = 0; number < Count; number++)
        {
            Find(members[number].Instance) = number + 1;
        }

        ReturnArrays(oldMembers, oldTable);
    }

    private void ReturnArrays(Member[] usedMembers, int[] usedTable)
    {
        Array.Clear(usedMembers, 0, Count);
        ArrayPool<Member>.Shared.Return(usedMembers);
        ArrayPool<int>.Shared.Return(usedTable);
    }

    private struct Member
    {
        public object Instance;
    }
}
