using System.Runtime.CompilerServices;

namespace Cil2Spv.Queries;

/// <summary>Gathers elements, which one work item gives it in the order of their positions.</summary>
internal interface IAccumulator<in T>
{
    void Add(T element, long position);
}

/// <summary>
/// Gives each workgroup a run of positions. It depends on their number alone, so a floating-point sum is the same on
/// every device.
/// </summary>
internal readonly struct Tiling
{
    /// <summary>The most that every Vulkan device allows.</summary>
    public const int GroupSize = 128;

    // More groups leave more to combine; more rounds leave more to do in one invocation, which drivers limit.
    private const int EnoughGroups = 2048, MostRounds = 256;

    public Tiling(long count, int fewestRounds = 1)
    {
        Count = count;
        Rounds = (int)Math.Clamp(Divide(count, EnoughGroups * GroupSize), fewestRounds, MostRounds);
    }

    public long Count { get; }

    /// <summary>How many positions a work item reads. They lie a group's size apart.</summary>
    public int Rounds { get; }

    public long Groups => Divide(Count, Rounds * GroupSize);

    public long WorkItems => Groups * GroupSize;

    public static long Divide(long count, long size) => (count + size - 1) / size;

    public static int LaneOf(long item) => (int)item & (GroupSize - 1);

    public static long GroupOf(long item) => item >> 7;

    /// <summary>The first of some elements in memory that the group shares, which hold anything.</summary>
    public static ref T Shared<T>(int constantLength) =>
        ref Unsafe.As<long, T>(ref Workgroup.SharedUninitialized<long>((constantLength * Unsafe.SizeOf<T>() + 7) / 8)[0]);

    public long FirstPosition(long item) => GroupOf(item) * (Rounds * GroupSize) + LaneOf(item);

    public void Accumulate<T, TAccumulator>(long item, Reader<T> read, ref TAccumulator accumulator)
        where TAccumulator : struct, IAccumulator<T>, allows ref struct
    {
        long first = FirstPosition(item);
        int length = (int)Math.Min(Count - first, Rounds * GroupSize);
        for (int offset = 0; offset < length; offset += GroupSize)
        {
            if (read(first + offset, out T element))
            {
                accumulator.Add(element, first + offset);
            }
        }
    }
}
