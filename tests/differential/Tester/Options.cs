namespace Differential;

/// <summary>The tester's command line.</summary>
sealed record Options(string Compiler, string Interpreter)
{
    public static readonly string Usage = $"""
        usage: DifferentialTester --compiler PATH --interpreter PATH [OPTION...]
          --count N          how many methods
          --seed N           the first method's seed; the others count on from it
          --stages A,B       some of {string.Join(',', Stage.All.Select(stage => stage.Name))}
          --shrink SECONDS   how long to shrink the first failing method
          --save FOLDER      run nothing; write the compiled batches and their runner there
        """;

    public int Count { get; init; } = 1;
    public int Seed { get; init; } = 1;
    public Stage[] Stages { get; init; } = Stage.All;
    public TimeSpan ShrinkTime { get; init; } = TimeSpan.FromSeconds(60);
    public string? Save { get; init; }

    /// <summary>Returns null for a wrong call.</summary>
    public static Options? Parse(string[] arguments)
    {
        Options? options = new("", "");
        foreach (string[] pair in arguments.Chunk(2))
        {
            bool isNumber = int.TryParse(pair[^1], out int number) && number >= 0;
            options = pair switch
            {
                ["--compiler", var path] => options with { Compiler = Path.GetFullPath(path) },
                ["--interpreter", var path] => options with { Interpreter = Path.GetFullPath(path) },
                ["--count", _] when isNumber && number > 0 => options with { Count = number },
                ["--seed", _] when isNumber => options with { Seed = number },
                ["--shrink", _] when isNumber => options with { ShrinkTime = TimeSpan.FromSeconds(number) },
                ["--stages", var names] =>
                    options with { Stages = [.. names.Split(',').Select(name => new Stage(name))] },
                ["--save", var path] => options with { Save = path },
                _ => null,
            };
            if (options is null) return null;
        }
        return File.Exists(options.Compiler) && File.Exists(options.Interpreter)
            && options.Stages.All(Stage.All.Contains)
            ? options
            : null;
    }
}
