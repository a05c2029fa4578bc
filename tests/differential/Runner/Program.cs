// Runs every batch under a folder on the CLR and on the default device, or in the IR interpreter, and prints a line
// for each method that differs, then a summary.
using Cil2Spv;
using Differential;

if (args.Length is < 1 or > 2 || !Directory.Exists(args[0]))
{
    Console.Error.WriteLine("usage: dotnet DifferentialRunner.dll FOLDER [INTERPRETER]");
    return 2;
}

string[] paths = Directory.GetFiles(args[0], Batch.FileName, SearchOption.AllDirectories);
var device = new Lazy<DeviceCheck>(() => new DeviceCheck(Gpu.Default));
HashSet<(int Id, SubjectKind Kind)> tested = [], failed = [];
Coverage coverage = new();
int runs = 0, throwing = 0;
Parallel.ForEach(paths, new ParallelOptions { MaxDegreeOfParallelism = Environment.ProcessorCount }, path =>
{
    if (Stage.Of(path).Kind is SubjectKind.Method) RunMethods(path);
    else RunKernels(path);
});

if (!coverage.IsEmpty) Console.WriteLine(coverage);
Console.WriteLine($"{tested.Count - failed.Count} methods agree with the CLR and {failed.Count} differ, on " +
    $"{(device.IsValueCreated || !coverage.IsEmpty ? Gpu.Default.Name : "no device")}; " +
    $"{throwing} of {runs} runs throw");
return failed.Count == 0 && tested.Count > 0 ? 0 : 1;

void RunMethods(string path)
{
    var batch = new Batch(path);
    Failure[] failures = [.. batch.Stage.Interpreted ? InterpreterCheck.Run(args[1], batch) : device.Value.Run(batch)];
    Outcome[] outcomes = [.. batch.Methods.SelectMany(method => method.Expected)];
    Record(batch.Stage, batch.Methods.Select(method => method.Id), failures, outcomes.Length,
        outcomes.Count(outcome => outcome.Threw));
}

void RunKernels(string path)
{
    var check = new ArrayCheck(path);
    Failure[] failures = [.. check.Run()];
    Record(Stage.Of(path), check.Ids, failures, check.Launches, check.Throwing);
    lock (tested) coverage += check.Coverage;
}

void Record(Stage stage, IEnumerable<int> ids, Failure[] failures, int runCount, int throwingCount)
{
    lock (tested)
    {
        foreach (Failure failure in failures) Console.WriteLine(failure);
        tested.UnionWith(ids.Select(id => (id, stage.Kind)));
        failed.UnionWith(failures.Select(failure => (failure.Id, stage.Kind)));
        runs += runCount;
        throwing += throwingCount;
    }
}
