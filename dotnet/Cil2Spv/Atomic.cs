using Cil2Spv.Device;

namespace Cil2Spv;

/// <summary>
/// Changes a number that other work items change too. Unlike <see cref="Interlocked"/>, these methods do not order the
/// accesses around them.
/// </summary>
public static class Atomic
{
    /// <summary>Adds to a number. Integers wrap around.</summary>
    /// <param name="location">The number to change.</param>
    /// <param name="value">The other operand.</param>
    /// <returns>The new value.</returns>
    public static int Add(ref int location, int value) => Relaxed.Add(ref location, value) + value;

    /// <inheritdoc cref="Add(ref int, int)"/>
    public static uint Add(ref uint location, uint value) => Relaxed.Add(ref location, value) + value;

    /// <inheritdoc cref="Add(ref int, int)"/>
    public static long Add(ref long location, long value) => Relaxed.Add(ref location, value) + value;

    /// <inheritdoc cref="Add(ref int, int)"/>
    public static ulong Add(ref ulong location, ulong value) => Relaxed.Add(ref location, value) + value;

    /// <inheritdoc cref="Add(ref int, int)"/>
    public static float Add(ref float location, float value) => Relaxed.Add(ref location, value) + value;

    /// <inheritdoc cref="Add(ref int, int)"/>
    public static double Add(ref double location, double value) => Relaxed.Add(ref location, value) + value;

    /// <summary>Lowers a number to a value, as <see cref="Math.Min(double, double)"/> would.</summary>
    /// <param name="location">The number to change.</param>
    /// <param name="value">The other operand.</param>
    /// <returns>The new value.</returns>
    public static int Min(ref int location, int value) => Math.Min(Relaxed.Min(ref location, value), value);

    /// <inheritdoc cref="Min(ref int, int)"/>
    public static uint Min(ref uint location, uint value) => Math.Min(Relaxed.Min(ref location, value), value);

    /// <inheritdoc cref="Min(ref int, int)"/>
    public static long Min(ref long location, long value) => Math.Min(Relaxed.Min(ref location, value), value);

    /// <inheritdoc cref="Min(ref int, int)"/>
    public static ulong Min(ref ulong location, ulong value) => Math.Min(Relaxed.Min(ref location, value), value);

    /// <inheritdoc cref="Min(ref int, int)"/>
    public static float Min(ref float location, float value) => Math.Min(Relaxed.Min(ref location, value), value);

    /// <inheritdoc cref="Min(ref int, int)"/>
    public static double Min(ref double location, double value) => Math.Min(Relaxed.Min(ref location, value), value);

    /// <summary>Raises a number to a value, as <see cref="Math.Max(double, double)"/> would.</summary>
    /// <param name="location">The number to change.</param>
    /// <param name="value">The other operand.</param>
    /// <returns>The new value.</returns>
    public static int Max(ref int location, int value) => Math.Max(Relaxed.Max(ref location, value), value);

    /// <inheritdoc cref="Max(ref int, int)"/>
    public static uint Max(ref uint location, uint value) => Math.Max(Relaxed.Max(ref location, value), value);

    /// <inheritdoc cref="Max(ref int, int)"/>
    public static long Max(ref long location, long value) => Math.Max(Relaxed.Max(ref location, value), value);

    /// <inheritdoc cref="Max(ref int, int)"/>
    public static ulong Max(ref ulong location, ulong value) => Math.Max(Relaxed.Max(ref location, value), value);

    /// <inheritdoc cref="Max(ref int, int)"/>
    public static float Max(ref float location, float value) => Math.Max(Relaxed.Max(ref location, value), value);

    /// <inheritdoc cref="Max(ref int, int)"/>
    public static double Max(ref double location, double value) => Math.Max(Relaxed.Max(ref location, value), value);
}
