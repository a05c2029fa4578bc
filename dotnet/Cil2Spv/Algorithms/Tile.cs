using System.Runtime.CompilerServices;

namespace Cil2Spv.Algorithms;

/// <summary>One group's part of a buffer. The last tile may be short, but is never empty.</summary>
internal readonly ref struct Tile<T>
    where T : unmanaged
{
    private readonly ref T first;

    public Tile(GpuBuffer<T> buffer, long number, int size)
    {
        first = ref buffer[number * size];
        Length = (int)Math.Min(size, buffer.LongLength - number * size);
    }

    public int Length { get; }

    /// <summary>
    /// An element, or the last for one beyond the end. Without a branch, many loads are under way at once.
    /// </summary>
    public T ReadNearest(int index) => Unsafe.Add(ref first, Math.Min((uint)index, (uint)Length - 1));

    public T ReadOr(int index, T padding)
    {
        T nearest = ReadNearest(index);
        return index < Length ? nearest : padding;
    }

    public void WriteIfInside(int index, T value)
    {
        if (index < Length)
        {
            Unsafe.Add(ref first, (uint)index) = value;
        }
    }
}
