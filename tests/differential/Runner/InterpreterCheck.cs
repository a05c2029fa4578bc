namespace Differential;

/// <summary>Compares the IR interpreter with the CLR, through the program in interpret.c.</summary>
static class InterpreterCheck
{
    public static IEnumerable<Failure> Run(string interpreter, Batch batch)
    {
        var runs =
            batch.Methods.SelectMany(method => method.Expected, (method, expected) => (method, expected)).ToList();
        string requests = string.Concat(runs.Select(run =>
            $"{run.method.Kernel:x} {run.method.Position:x} {Outcome.Describe(run.expected.Input)}\n"));
        Command result = Command.Run(interpreter, [batch.Location, Batch.Library], requests);
        if (result.Status != 0 || result.Lines.Length != 2 * runs.Count)
        {
            Console.Error.WriteLine($"interpret: {result.Complaint}");
            Environment.Exit(3);
        }

        return runs
            .Zip(result.Lines.Chunk(2), (run, lines) => (run.method, run.expected, before: lines[0], after: lines[1]))
            .Where(run => Differs(run.before, run.expected) || Differs(run.after, run.expected))
            .DistinctBy(run => run.method.Id)
            .Select(run => new Failure(run.method.Id, batch.Stage, Differs(run.before, run.expected)
                ? run.expected.Contrast("the imported IR", run.before)
                : run.expected.Contrast("the optimised IR", run.after)));
    }

    static bool Differs(string line, Outcome expected) => line != expected.Text && line != "a trap: it reads a static";
}
