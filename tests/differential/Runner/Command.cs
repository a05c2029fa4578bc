using System.Diagnostics;

namespace Differential;

/// <summary>A child process that has ended. One that hangs is killed, and gets a status other than 0.</summary>
public sealed record Command(int Status, string[] Lines, string Errors)
{
    static readonly TimeSpan Patience = TimeSpan.FromMinutes(3);

    public string Complaint => $"status {Status}: {Errors[..Math.Min(Errors.Length, 1000)].Trim()}";

    public static Command Run(string program, IEnumerable<string> arguments, string input = "")
    {
        using Process child = Process.Start(new ProcessStartInfo(program, arguments)
        {
            RedirectStandardInput = true,
            RedirectStandardOutput = true,
            RedirectStandardError = true,
        })!;
        Task<string> output = child.StandardOutput.ReadToEndAsync(), errors = child.StandardError.ReadToEndAsync();
        _ = Task.Run(() =>
        {
            // This fails if the child ends early, which its status reports.
            using StreamWriter writer = child.StandardInput;
            writer.Write(input);
        });
        bool ended = child.WaitForExit(Patience);
        if (!ended) child.Kill(entireProcessTree: true);
        child.WaitForExit();
        return new(child.ExitCode, output.Result.Split('\n', StringSplitOptions.RemoveEmptyEntries),
            ended ? errors.Result : "it did not end");
    }
}
