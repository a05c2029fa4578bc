namespace Cil2Spv.Device;

/// <summary>The ways to build a string that can be printed; see <see cref="Text"/>.</summary>
[Replaces("System.String")]
internal static class StringBuildingStandIns
{
    public static string Concat(string? first, string? second) => Text.Concatenate(first, second);

    public static string Concat(string? first, string? second, string? third) =>
        Text.Concatenate<string?>([first, second, third]);

    public static string Concat(string? first, string? second, string? third, string? fourth) =>
        Text.Concatenate<string?>([first, second, third, fourth]);

    public static string Concat(string?[] items) => Text.Concatenate<string?>(items);

    public static string Concat(ReadOnlySpan<string?> items) => Text.Concatenate(items);

    public static string Concat(object? first) => Text.Concatenate<object?>([first]);

    public static string Concat(object? first, object? second) => Text.Concatenate<object?>([first, second]);

    public static string Concat(object? first, object? second, object? third) =>
        Text.Concatenate<object?>([first, second, third]);

    public static string Concat(object?[] items) => Text.Concatenate<object?>(items);

    public static string Concat(ReadOnlySpan<object?> items) => Text.Concatenate(items);

    public static string Format(string format, object? first) => Format(format, (ReadOnlySpan<object?>)[first]);

    public static string Format(string format, object? first, object? second) =>
        Format(format, (ReadOnlySpan<object?>)[first, second]);

    public static string Format(string format, object? first, object? second, object? third) =>
        Format(format, (ReadOnlySpan<object?>)[first, second, third]);

    public static string Format(string format, object?[]? arguments) =>
        Format(format, new ReadOnlySpan<object?>(arguments));

    public static string Format(string format, ReadOnlySpan<object?> arguments) => Text.Composite(format, arguments);

    public static string ToString(string text) => text;
}

/// <summary>The host calls the override.</summary>
[Replaces("System.Object")]
internal static class ObjectTextStandIns
{
    public static string ToString(object value) => Text.Plain(value);
}

/// <summary>For structs without an override.</summary>
[Replaces("System.ValueType")]
internal static class ValueTextStandIns
{
    public static string ToString(ValueType value) => Text.Plain(value);
}

/// <summary>The host knows the names.</summary>
[Replaces("System.Enum")]
internal static class EnumTextStandIns
{
    public static string ToString(Enum value) => Text.Plain(value);

    public static string ToString(Enum value, string? format) => Text.Formatted(value, format);
}
