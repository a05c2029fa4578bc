using System.Numerics;

namespace Cil2Spv.Device;

/// <summary>
/// Bit counts in terms of the device's 32-bit instructions, where the framework's IL has tables or long detours.
/// </summary>
[Replaces("System.Numerics.BitOperations")]
internal static class BitOperationsStandIns
{
    public static int Log2(uint value) => 31 - BitOperations.LeadingZeroCount(value | 1);

    public static int PopCount(ulong value) =>
        BitOperations.PopCount((uint)value) + BitOperations.PopCount((uint)(value >> 32));
}
