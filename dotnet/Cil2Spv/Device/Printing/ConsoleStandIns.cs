namespace Cil2Spv.Device;

/// <summary>Printing goes to the device's output.</summary>
[Replaces("System.Console")]
internal static class ConsoleStandIns
{
    public static void WriteLine() => WriteLine((string?)null);

    public static void Write(string? value) => Output.Print(Piece.Write, Text.Store(value));

    public static void Write(object? value) => Write(Text.Of(value));

    public static void Write(bool value) => Write(Text.Of(value));

    public static void Write(char value) => Write(Text.Of(value));

    public static void Write(int value) => Write(Text.Of(value));

    public static void Write(uint value) => Write(Text.Of(value));

    public static void Write(long value) => Write(Text.Of(value));

    public static void Write(ulong value) => Write(Text.Of(value));

    public static void Write(float value) => Write(Text.Of(value));

    public static void Write(double value) => Write(Text.Of(value));

    public static void Write(decimal value) => Write(Text.Of(value));

    public static void Write(ReadOnlySpan<char> value) => Write(Text.Characters(value));

    public static void Write(char[]? value) => Write(Text.Characters(value));

    public static void Write(string format, object? first) => Write(format, (ReadOnlySpan<object?>)[first]);

    public static void Write(string format, object? first, object? second) =>
        Write(format, (ReadOnlySpan<object?>)[first, second]);

    public static void Write(string format, object? first, object? second, object? third) =>
        Write(format, (ReadOnlySpan<object?>)[first, second, third]);

    public static void Write(string format, object?[]? arguments) =>
        Write(format, new ReadOnlySpan<object?>(arguments));

    public static void Write(string format, ReadOnlySpan<object?> arguments) =>
        Write(Text.Composite(format, arguments));

    public static void WriteLine(string? value) => Output.Print(Piece.WriteLine, Text.Store(value));

    public static void WriteLine(object? value) => WriteLine(Text.Of(value));

    public static void WriteLine(bool value) => WriteLine(Text.Of(value));

    public static void WriteLine(char value) => WriteLine(Text.Of(value));

    public static void WriteLine(int value) => WriteLine(Text.Of(value));

    public static void WriteLine(uint value) => WriteLine(Text.Of(value));

    public static void WriteLine(long value) => WriteLine(Text.Of(value));

    public static void WriteLine(ulong value) => WriteLine(Text.Of(value));

    public static void WriteLine(float value) => WriteLine(Text.Of(value));

    public static void WriteLine(double value) => WriteLine(Text.Of(value));

    public static void WriteLine(decimal value) => WriteLine(Text.Of(value));

    public static void WriteLine(ReadOnlySpan<char> value) => WriteLine(Text.Characters(value));

    public static void WriteLine(char[]? value) => WriteLine(Text.Characters(value));

    public static void WriteLine(string format, object? first) => WriteLine(format, (ReadOnlySpan<object?>)[first]);

    public static void WriteLine(string format, object? first, object? second) =>
        WriteLine(format, (ReadOnlySpan<object?>)[first, second]);

    public static void WriteLine(string format, object? first, object? second, object? third) =>
        WriteLine(format, (ReadOnlySpan<object?>)[first, second, third]);

    public static void WriteLine(string format, object?[]? arguments) =>
        WriteLine(format, new ReadOnlySpan<object?>(arguments));

    public static void WriteLine(string format, ReadOnlySpan<object?> arguments) =>
        WriteLine(Text.Composite(format, arguments));
}
