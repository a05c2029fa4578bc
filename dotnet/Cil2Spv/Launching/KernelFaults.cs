using System.Diagnostics.CodeAnalysis;
using System.Globalization;
using System.Runtime.CompilerServices;

namespace Cil2Spv.Launching;

/// <summary>Makes the exception of a failed work item: the type that the CLR throws, with the place in its message.</summary>
internal static class KernelFaults
{
    /// <summary>Adds the kernel and the work item to the message of an exception that the CLR threw.</summary>
    public static void Annotate(Exception error, string kernel, string item) =>
        MessageOf(error) = $"{MessageOf(error) ?? error.Message} [kernel {kernel}, work item {item}]";

    /// <summary>Makes the exception that a device reported. <paramref name="text"/> is empty unless it was a constant.</summary>
    [UnconditionalSuppressMessage("Trimming", "IL2057", Justification = "The kernel's own IL constructs the exception.")]
    public static Exception Create(string typeName, string text, string kernel, string item, string place)
    {
        Type? type = Type.GetType(typeName, throwOnError: false);
        Exception error = type is not null && type.IsAssignableTo(typeof(Exception))
            ? Construct(type)
            : new GpuException($"The kernel threw {typeName}, which cannot be loaded.");
        if (text.Length == 0)
        {
            text = MessageOf(error) ?? $"Exception of type '{type}' was thrown.";
        }

        MessageOf(error) = $"{text} [kernel {kernel}, work item {item}, {place}]";
        return error;
    }

    public static string DescribeItem(int rank, long z, long y, long x) => rank switch
    {
        1 => x.ToString(CultureInfo.InvariantCulture),
        2 => string.Create(CultureInfo.InvariantCulture, $"({y}, {x})"),
        _ => string.Create(CultureInfo.InvariantCulture, $"({z}, {y}, {x})"),
    };

    // The constructor's arguments are unknown, so without a parameterless one only System.Exception's own part is set up.
    private static Exception Construct(
        [DynamicallyAccessedMembers(DynamicallyAccessedMemberTypes.PublicConstructors | DynamicallyAccessedMemberTypes.NonPublicConstructors)] Type type)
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
