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
HashSet<int> tested = [], failed = [];
int runs = 0, throwing = 0;
Parallel.ForEach(paths, new ParallelOptions { MaxDegreeOfParallelism = Environment.ProcessorCount }, path =>
{
    var batch = new Batch(path);
    Failure[] failures = [.. batch.Stage.Interpreted ? InterpreterCheck.Run(args[1], batch) : device.Value.Run(batch)];
    lock (tested)
    {
        foreach (Failure failure in failures) Console.WriteLine(failure);
        tested.UnionWith(batch.Methods.Select(method => method.Id));
        failed.UnionWith(failures.Select(failure => failure.Id));
        runs += batch.Methods.Sum(method => method.Expected.Length);
        throwing += batch.Methods.Sum(method => method.Expected.Count(outcome => outcome.Threw));
    }
});

Console.WriteLine($"{tested.Count - failed.Count} methods agree with the CLR and {failed.Count} differ, on " +
    $"{(device.IsValueCreated ? Gpu.Default.Name : "no device")}; {throwing} of {runs} runs throw");
return failed.Count == 0 && tested.Count > 0 ? 0 : 1;
