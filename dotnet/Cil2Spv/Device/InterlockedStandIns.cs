using System.Runtime.CompilerServices;

namespace Cil2Spv.Device;

/// <summary>A device has no atomics of 8 or 16 bits, so these exchange the word around the location.</summary>
[Replaces("System.Threading.Interlocked")]
internal static class InterlockedStandIns
{
    public static byte Exchange(ref byte location, byte value) => (byte)Swap(ref location, value, 0, always: true);

    public static ushort Exchange(ref ushort location, ushort value) =>
        (ushort)Swap(ref location, value, 0, always: true);

    public static byte CompareExchange(ref byte location, byte value, byte comparand) =>
        (byte)Swap(ref location, value, comparand, always: false);

    public static ushort CompareExchange(ref ushort location, ushort value, ushort comparand) =>
        (ushort)Swap(ref location, value, comparand, always: false);

    private static unsafe uint Swap<T>(ref T location, uint value, uint comparand, bool always)
    {
        int bytesBefore = (int)Unsafe.AsPointer(ref location) & 3, shift = 8 * bytesBefore;
        ref uint word = ref Unsafe.As<T, uint>(ref Unsafe.SubtractByteOffset(ref location, bytesBefore));
        uint mask = (1u << (8 * Unsafe.SizeOf<T>())) - 1;
        for (uint expected = comparand << shift; ;)
        {
            uint seen = Interlocked.CompareExchange(ref word, expected & ~(mask << shift) | value << shift, expected);
            uint old = seen >> shift & mask;
            if (seen == expected || (!always && old != comparand))
            {
                return old;
            }

            expected = seen;
        }
    }
}
