using static Cil2Spv.Device.AppendStandIns<System.Diagnostics.Debug.AssertInterpolatedStringHandler>;
using Handler = System.Diagnostics.Debug.AssertInterpolatedStringHandler;

namespace Cil2Spv.Device;

/// <summary>A failed assertion prints its message and place, and throws.</summary>
[Replaces("System.Diagnostics.Debug")]
internal static class AssertionStandIns
{
    public static void Assert(bool condition) => Assert(condition, null, null);

    public static void Assert(bool condition, string? message) => Assert(condition, message, null);

    public static void Assert(bool condition, string? message, string? detail)
    {
        if (!condition)
        {
            Fail(message, detail);
        }
    }

    public static void Assert(bool condition, ref Handler message) => Assert(condition, TextOf(ref message), null);

    public static void Assert(bool condition, ref Handler message, ref Handler detail) =>
        Assert(condition, TextOf(ref message), TextOf(ref detail));

    public static void Fail(string? message) => Fail(message, null);

    public static void Fail(string? message, string? detail)
    {
        Output.Print(Piece.Write, Text.Store("Assertion failed "));
        Output.Print(Piece.Write, Output.AddNode(Piece.Utf8, Text.StorePlace(), 0, 0));
        Output.Print(Piece.WriteLine, Text.Store(message is null ? null : Text.Concatenate(": ", message)));
        if (detail is not null)
        {
            Output.Print(Piece.WriteLine, Text.Store(detail));
        }

        throw new InvalidOperationException("An assertion failed.");
    }
}

/// <summary>The same in Release builds.</summary>
[Replaces("System.Diagnostics.Trace")]
internal static class TraceStandIns
{
    public static void Assert(bool condition) => AssertionStandIns.Assert(condition);

    public static void Assert(bool condition, string? message) => AssertionStandIns.Assert(condition, message);

    public static void Assert(bool condition, string? message, string? detail) =>
        AssertionStandIns.Assert(condition, message, detail);

    public static void Fail(string? message) => AssertionStandIns.Fail(message);

    public static void Fail(string? message, string? detail) => AssertionStandIns.Fail(message, detail);
}

/// <summary>A message is built only if the assertion fails.</summary>
[Replaces("System.Diagnostics.Debug+AssertInterpolatedStringHandler")]
internal static class AssertionTextStandIns
{
    public static void Constructor(
        ref Handler handler, int literalLength, int formattedCount, bool condition, out bool shouldAppend)
    {
        handler = default;
        shouldAppend = !condition;
    }
}
