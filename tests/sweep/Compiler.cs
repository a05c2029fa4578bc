using System.Text.RegularExpressions;
using Differential;

namespace Sweep;

/// <summary>Runs the command on assemblies of offers.</summary>
sealed partial class Compiler(string command)
{
    const string TooLarge = "C2S0201";

    /// <summary>Codes that the framework's methods should never get: they say that the compiler is at fault.</summary>
    static readonly string[] FaultCodes = ["C2S0002", "C2S0003", "C2S0006", "C2S0901"];

    /// <summary>Compiles each offer as a kernel of its own.</summary>
    public Outcome[] Judge(Offer[] offers)
    {
        Command run = Build(offers, 1, (built, _) => built);
        Dictionary<int, string> errors = [];
        bool isUnderstood = run.Status is 0 or 1;
        // An error's notes follow it, up to the next error.
        foreach (string error in NextError().Split(run.Errors).Where(text => text.Length > 0))
        {
            Match cause = Cause().Match(error), number = OfferNumber().Match(error);
            // The command prints an error once, so one in code that the kernels share may hide others.
            isUnderstood &= cause.Success && (number.Success || offers.Length == 1);
            if (!isUnderstood) break;
            int index = offers.Length == 1 ? 0 : int.Parse(number.Groups[1].Value);
            string detail = $"{cause.Groups[1].Value} {cause.Groups[2].Value}";
            if (!errors.TryAdd(index, detail) && IsFault(detail)) errors[index] = detail;
        }
        if (isUnderstood)
        {
            // After kernels that are too large, the command may leave the rest alone.
            int tried = run.Errors.Contains(TooLarge, StringComparison.Ordinal) ? errors.Keys.Max() + 1 : offers.Length;
            return
            [
                .. offers[..tried].Select((offer, index) => Conclude(offer, errors.GetValueOrDefault(index))),
                .. tried < offers.Length ? Judge(offers[tried..]) : [],
            ];
        }

        // Nothing says who broke a whole run, so divide it.
        return offers is [var only]
            ? [new(only, Verdict.BreaksCompiler, run.Complaint.ReplaceLineEndings(" "))]
            : [.. offers.Chunk((offers.Length + 1) / 2).SelectMany(Judge)];
    }

    /// <summary>
    /// Gives the command's result and the assembly's path to <paramref name="use"/>, and then deletes the files.
    /// </summary>
    public T Build<T>(Offer[] offers, int offersPerKernel, Func<Command, string, T> use)
    {
        DirectoryInfo folder = Directory.CreateTempSubdirectory("cil2spv-sweep-");
        try
        {
            string path = Path.Combine(folder.FullName, "Offers.dll");
            File.WriteAllBytes(Path.Combine(folder.FullName, Opcodes.FileName), Opcodes.Image);
            Emitter.Write(path, offers, offersPerKernel);
            return use(Command.Run(command, ["-r", AppContext.BaseDirectory, path]), path);
        }
        finally
        {
            folder.Delete(recursive: true);
        }
    }

    static Outcome Conclude(Offer offer, string? error) =>
        error is null ? new(offer, Verdict.Compiles)
        : IsFault(error) || offer.Audience is Audience.Opcode ? new(offer, Verdict.BreaksCompiler, error)
        : new(offer, Verdict.Refused, error);

    static bool IsFault(string detail) => FaultCodes.Any(code => detail.StartsWith(code, StringComparison.Ordinal));

    [GeneratedRegex(@"^(?=.*: error C2S)", RegexOptions.Multiline)]
    private static partial Regex NextError();

    [GeneratedRegex(@"error (C2S\d{4}): (?:.* cannot run in a kernel: )?(.*?)(?: \(in .*\))?$", RegexOptions.Multiline)]
    private static partial Regex Cause();

    [GeneratedRegex(@"^.*Kernel(\d+)\.")]
    private static partial Regex OfferNumber();
}
