using System.Reflection;
using System.Runtime.CompilerServices;

namespace Cil2Spv.Profiling;

/// <summary>
/// Says whether anyone wants launches measured. Nobody can listen to a meter before the assembly that defines meters
/// is loaded, so until then this leaves it alone: starting it takes longer than a small program's whole launch.
/// </summary>
internal static class Telemetry
{
    private static bool mayHaveListeners;

    static Telemetry()
    {
        WantsSummary = Environment.GetEnvironmentVariable("CIL2SPV_PROFILE") is not (null or "" or "0");
        AppDomain.CurrentDomain.AssemblyLoad += (_, loaded) => Notice(loaded.LoadedAssembly);
        foreach (Assembly assembly in AppDomain.CurrentDomain.GetAssemblies())
        {
            Notice(assembly);
        }
    }

    public static bool WantsSummary { get; }

    public static bool IsOn => WantsSummary || (mayHaveListeners && HasListeners());

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static bool HasListeners() => Instruments.HasListeners;

    private static void Notice(Assembly assembly)
    {
        if (assembly.ManifestModule.ScopeName == "System.Diagnostics.DiagnosticSource.dll")
        {
            mayHaveListeners = true;
        }
    }
}
