// A dotnet tool must be managed, so this one starts the native command that is packed beside it.
using System.ComponentModel;
using System.Diagnostics;
using System.Runtime.InteropServices;

string platform = RuntimeInformation.RuntimeIdentifier;
if (OperatingSystem.IsLinux() && !platform.Contains("musl", StringComparison.Ordinal))
{
    // A distribution's own build of .NET puts the distribution's name there.
    platform = $"linux-{RuntimeInformation.ProcessArchitecture}".ToLowerInvariant();
}

string command = Path.Combine(AppContext.BaseDirectory, platform, OperatingSystem.IsWindows() ? "cil2spv.exe" : "cil2spv");
if (!File.Exists(command))
{
    Console.Error.WriteLine($"cil2spv: this package has no compiler for {platform}");
    return 1;
}

try
{
    // A package keeps no permissions.
    if (!OperatingSystem.IsWindows() && !File.GetUnixFileMode(command).HasFlag(UnixFileMode.UserExecute))
    {
        File.SetUnixFileMode(command, File.GetUnixFileMode(command) | UnixFileMode.UserExecute);
    }

    var start = new ProcessStartInfo(command, args);
    // The shared framework that runs this tool is in <root>/shared/Microsoft.NETCore.App/<version>.
    start.Environment.TryAdd("DOTNET_ROOT", Path.GetFullPath("../../..", RuntimeEnvironment.GetRuntimeDirectory()));
    using Process process = Process.Start(start)!;
    process.WaitForExit();
    return process.ExitCode;
}
catch (Exception failure) when (failure is Win32Exception or IOException or UnauthorizedAccessException)
{
    Console.Error.WriteLine($"cil2spv: cannot start {command}: {failure.Message}");
    return 1;
}
