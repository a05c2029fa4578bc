using System.Runtime.CompilerServices;
using System.Text.RegularExpressions;

namespace Modest;

/// <summary>Each case must give the right result, or an error that names what the device lacks.</summary>
sealed class Judge(string lacks)
{
    static readonly Dictionary<string, string> Features = new()
    {
        ["float64"] = "Float64 (double)",
        ["storage8"] = "8-bit storage",
        ["storage16"] = "16-bit storage",
        ["atomics64"] = "64-bit atomics",
        ["subgroups"] = "subgroup operations",
        ["memory-model"] = "the Vulkan memory model",
    };

    int ran, refused;

    public int Failures { get; private set; }

    public bool Lacks(string word) => lacks.Split(' ').Contains(word);

    /// <summary>
    /// The case must run, unless it needs one of the features that <paramref name="mayNeed"/> lists. The error must
    /// then name the feature, and the caller's line, on which the kernel is launched.
    /// </summary>
    public void Runs(
        string name,
        Func<bool> isRight,
        string mayNeed = "",
        [CallerLineNumber] int line = 0,
        [CallerFilePath] string file = "")
    {
        IEnumerable<string> missing = mayNeed.Split(' ').Where(word => word != "" && Lacks(word));
        Judged(name, isRight, mustRefuse: false, message =>
            message.EndsWith($"It was launched at {file}:{line}.")
            && missing.Any(word => Regex.IsMatch(message, $"kernel .+ needs {Regex.Escape(Features[word])}")));
    }

    /// <summary>Without the feature, the error must name the caller's line, on which the kernel uses it.</summary>
    public void Needs(string word, Func<bool> isRight, [CallerLineNumber] int line = 0) =>
        Judged($"line {line}", isRight, Lacks(word), message =>
            Regex.IsMatch(message, $@"needs {Regex.Escape(Features[word])}.* at .*OwnKernels\.cs:{line}, which"));

    /// <summary>With the lowest limits, the error must hold the text and the caller's line.</summary>
    public void Exceeds(string text, Func<bool> isRight, [CallerLineNumber] int line = 0) =>
        Judged(text, isRight, Lacks("limits"), message =>
            Lacks("limits") && message.Contains(text) && message.EndsWith($"OwnKernels.cs:{line}."));

    public override string ToString() => $"{ran} cases ran, {refused} were refused rightly, and {Failures} failed.";

    void Judged(string name, Func<bool> isRight, bool mustRefuse, Func<string, bool> isRightError)
    {
        string? complaint;
        try
        {
            complaint = !isRight() ? "the result is wrong" : mustRefuse ? "it was not refused" : null;
            ran += complaint is null ? 1 : 0;
        }
        catch (GpuException error)
        {
            complaint = isRightError(error.Message) ? null : error.Message;
            refused += complaint is null ? 1 : 0;
        }

        if (complaint is not null)
        {
            Failures++;
            Console.WriteLine($"FAIL {name}: {complaint}");
        }
    }
}
