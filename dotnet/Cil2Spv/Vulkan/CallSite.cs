using System.Diagnostics;

namespace Cil2Spv.Vulkan;

/// <summary>
/// Finds the line of the program that has called the library. One module of the library serves many lines, so only the
/// stack can tell which of them a device has refused.
/// </summary>
internal static class CallSite
{
    /// <summary>A sentence to end a message with; empty on a thread that the program has not entered.</summary>
    public static string Describe()
    {
        string?[] ours = [typeof(CallSite).Assembly.FullName, typeof(object).Assembly.FullName];
        foreach (StackFrame frame in new StackTrace(fNeedFileInfo: true).GetFrames())
        {
            string? file = frame.GetFileName();
            bool isLauncher = file?.EndsWith(".g.cs", StringComparison.Ordinal) == true;
            if (!isLauncher && DiagnosticMethodInfo.Create(frame) is { } method
                && !ours.Contains(method.DeclaringAssemblyName))
            {
                return file is null
                    ? $". It was launched in {method.DeclaringTypeName}.{method.Name}."
                    : $". It was launched at {file}:{frame.GetFileLineNumber()}.";
            }
        }

        return "";
    }
}
