using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Cil2Spv.Language.Tests;

/// <summary>Addresses that move within, and out of, a field of the host's object.</summary>
public unsafe class HostFieldTests
{
    [Fact]
    public void AnAddressMayMoveWithinItsField()
    {
        Holder[] holders = [new(), new() { Number = -5 }];
        Agree(i =>
        {
            Holder holder = holders[i & 1];
            long total = holder.Inline[i & 3] + (long)MemoryMarshal.CreateSpan(ref holder.First.X, 3)[i % 3];
            total += MemoryMarshal.AsBytes(new Span<long>(ref holder.Number))[i & 7];
            fixed (int* start = holder.Fixed.Values)
                for (int* next = start; next < start + i % 5; next++) total = total * 3 + *next;
            return total + new Span<long>(ref holder.Number).IndexOf(-5);
        });
    }

    [Fact]
    public void AnAddressThatLeavesItsFieldThrows()
    {
        Holder[] holders = [new(), new()];
        float[] results = new float[4];
        void Read(int count) =>
            TestDevice.For(0, count, i => results[i] = MemoryMarshal.CreateSpan(ref holders[0].First.X, count)[i]);

        Read(3);
        Assert.Equal([1, 2, 3, 0], results);
        Assert.Contains("work item 3", Assert.Throws<NotSupportedException>(() => Read(4)).Message);
    }

    [InlineArray(4)]
    struct Four
    {
        int element;
    }

    struct Buffer
    {
        public fixed int Values[4];
    }

    sealed class Holder
    {
        public Vector3 First = new(1, 2, 3);
        public long Number = 0x0102030405060708;
        public Four Inline;
        public Buffer Fixed;

        public Holder()
        {
            for (int index = 0; index < 4; index++) Inline[index] = Fixed.Values[index] = index * 7 + 1;
        }
    }
}
