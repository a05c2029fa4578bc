using System.Runtime.CompilerServices;
using Handler = System.Runtime.CompilerServices.DefaultInterpolatedStringHandler;

namespace Cil2Spv.Device;

/// <summary>The handler's first bytes hold the text so far.</summary>
[Replaces("System.Runtime.CompilerServices.DefaultInterpolatedStringHandler")]
internal static class InterpolationStandIns
{
    public static void Constructor(ref Handler handler, int literalLength, int formattedCount) => handler = default;

    // The host would need the provider, so such a string is refused if anything reads it.
    public static void Constructor(
        ref Handler handler, int literalLength, int formattedCount, IFormatProvider? provider) =>
        TextOf(ref handler) = string.Create(provider, ref handler);

    public static string ToStringAndClear(ref Handler handler) => Text.Concatenate(TextOf(ref handler), null);

    public static void AppendLiteral(ref Handler handler, string value) =>
        TextOf(ref handler) = Text.Concatenate(TextOf(ref handler), value);

    public static void AppendFormatted<T>(ref Handler handler, T value) =>
        Text.Append(ref TextOf(ref handler), value, 0, null);

    public static void AppendFormatted<T>(ref Handler handler, T value, string? format) =>
        Text.Append(ref TextOf(ref handler), value, 0, format);

    public static void AppendFormatted<T>(ref Handler handler, T value, int alignment) =>
        Text.Append(ref TextOf(ref handler), value, alignment, null);

    public static void AppendFormatted<T>(ref Handler handler, T value, int alignment, string? format) =>
        Text.Append(ref TextOf(ref handler), value, alignment, format);

    public static void AppendFormatted(ref Handler handler, string? value) =>
        Text.Append(ref TextOf(ref handler), value, 0, null);

    public static void AppendFormatted(ref Handler handler, string? value, int alignment, string? format) =>
        Text.Append(ref TextOf(ref handler), value, alignment, format);

    public static void AppendFormatted(ref Handler handler, object? value, int alignment, string? format) =>
        Text.Append(ref TextOf(ref handler), value, alignment, format);

    public static void AppendFormatted(ref Handler handler, ReadOnlySpan<char> value) =>
        Text.Append(ref TextOf(ref handler), Text.Characters(value), 0, null);

    public static void AppendFormatted(ref Handler handler, ReadOnlySpan<char> value, int alignment, string? format) =>
        Text.Append(ref TextOf(ref handler), Text.Characters(value), alignment, format);

    private static ref string? TextOf(ref Handler handler) => ref Unsafe.As<Handler, string?>(ref handler);
}
