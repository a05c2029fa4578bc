namespace Bench;

/// <summary>Two verified times for the same work, in seconds.</summary>
sealed record Result(double Ours, string Rival, double Theirs, string Note = "")
{
    /// <summary>The time of CUB or cuBLAS, where one of them does this work and was built.</summary>
    public double? Nvidia { get; init; }

    /// <summary>Our time with FastMath, and that of the same source in CUDA C++, where the row has them.</summary>
    public double? FastMath { get; init; }

    /// <inheritdoc cref="FastMath"/>
    public double? Cuda { get; init; }
}

/// <summary>One line of the table. <see cref="Run"/> throws if either side computes something wrong.</summary>
sealed record Row(string Name, Func<Result> Run)
{
    /// <summary>Whether the row needs software that a machine may lack, so that its failure is not the run's.</summary>
    public bool Optional { get; init; }

    /// <summary>Whether the row runs only when an argument names it.</summary>
    public bool OnRequest { get; init; }

    public bool Matches(string filter) => Name.Contains(filter, StringComparison.OrdinalIgnoreCase);
}

static class Table
{
    /// <summary>Runs and prints every row, and returns whether all of them worked.</summary>
    public static bool Print(IEnumerable<Row> rows)
    {
        Console.WriteLine("| Work | cil2spv | Compared with | Its time | Our speed | FastMath | CUDA C++ | Notes |");
        Console.WriteLine("|---|--:|---|--:|--:|--:|--:|---|");
        bool passed = true;
        foreach (Row row in rows)
        {
            try
            {
                Result result = row.Run();
                (double ours, string rival, double theirs, string note) = result;
                if (result.Nvidia is double nvidia)
                    note = $"NVIDIA's library: {Format(nvidia)}; we take {ours / nvidia:F2}x that. {note}".Trim();
                Console.WriteLine($"| {row.Name} | {Format(ours)} | {rival} | {Format(theirs)} | {theirs / ours:F2}x " +
                    $"| {Format(result.FastMath)} | {Format(result.Cuda)} | {note} |");
            }
            catch (Exception error)
            {
                passed &= row.Optional;
                string reason = error.Message.ReplaceLineEndings(" ").Replace("|", "\\|");
                Console.WriteLine($"| {row.Name} | failed | | | | | | {error.GetType().Name}: {reason} |");
            }
            GC.Collect(); // so that no row pays for the garbage of the one before
        }
        return passed;
    }

    public static string Format(double? seconds) => seconds switch
    {
        null => "",
        < 1e-4 => $"{seconds * 1e6:F2} us",
        < 1e-2 => $"{seconds * 1e3:F3} ms",
        _ => $"{seconds * 1e3:F1} ms",
    };
}
