using System.Diagnostics.CodeAnalysis;
using System.Globalization;
using System.Runtime.CompilerServices;

namespace Cil2Spv.Modules;

/// <summary>
/// Makes the exception of a failed work item: the type that the CLR throws, with the place in its message.
/// </summary>
internal static class KernelFaults
{
    /// <summary>Adds the kernel and the work item to the message of an exception that the CLR threw.</summary>
    public static void Annotate(Exception error, string kernel, string item) =>
        MessageOf(error) = $"{MessageOf(error) ?? error.Message} [kernel {kernel}, work item {item}]";

    /// <summary>
    /// Makes the exception that a device reported. <paramref name="text"/> is empty unless it was a constant.
    /// </summary>
    public static Exception Create(Type type, string text, string kernel, string item, string place)
    {
        Exception error = Construct(type);
        if (text.Length == 0)
        {
            text = MessageOf(error) ?? $"Exception of type '{type}' was thrown.";
        }

        MessageOf(error) = $"{text} [kernel {kernel}, work item {item}, {place}]";
        return error;
    }

    public static string DescribeItem(int rank, long z, long y, long x) =>
        rank switch
        {
            1 => x.ToString(CultureInfo.InvariantCulture),
            2 => string.Create(CultureInfo.InvariantCulture, $"({y}, {x})"),
            _ => string.Create(CultureInfo.InvariantCulture, $"({z}, {y}, {x})"),
        };

    // The constructor's arguments are unknown, so without a parameterless one only System.Exception's own part is set
    // up.
    [UnconditionalSuppressMessage(
        "Trimming",
        "IL2067",
        Justification = "The build step roots the type.")]
    [UnconditionalSuppressMessage("Trimming", "IL2070", Justification = "The constructor is optional.")]
    private static Exception Construct(Type type)
    {
        if (type.GetConstructor(Type.EmptyTypes) is { } constructor)
        {
            return (Exception)constructor.Invoke(null);
        }

        var error = (Exception)RuntimeHelpers.GetUninitializedObject(type);
        InitializeBase(error);
        return error;
    }

    [UnsafeAccessor(UnsafeAccessorKind.Method, Name = ".ctor")]
    private static extern void InitializeBase(Exception error);

    [UnsafeAccessor(UnsafeAccessorKind.Field, Name = "_message")]
    private static extern ref string? MessageOf(Exception error);
}
