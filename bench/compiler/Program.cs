// Times the compiler, and prints Markdown tables. The arguments are the compiler's path, a directory for the inputs,
// and words: if there are any, only the inputs whose names contain one are measured.
using CompilerBench;
using Microsoft.CodeAnalysis;

if (args is not [string compiler, string directory, .. string[] filters])
{
    Console.Error.WriteLine("usage: CompilerBench COMPILER DIRECTORY [WORD...]");
    return 2;
}

var assemblies = new Assemblies(directory);
bool passed = true;
PrintTable("Kernels", Inputs.SmallKernels);
PrintTable("Statements", Inputs.LongKernels);
PrintTable("Depth", Inputs.DeepKernels);
PrintTable("Branches", Inputs.TangledKernels);
PrintTable("Statements", HugeInputs.Accepted);
PrintTable("Megabytes", [Inputs.LargeAssembly]);
PrintTable("Refused", [.. Inputs.Refused, .. HugeInputs.Refused], areRefused: true);
return passed ? 0 : 1;

void PrintTable(string title, Input[] inputs, bool areRefused = false)
{
    inputs = [.. inputs.Where(input => filters.Length == 0 || filters.Any(input.Name.Contains))];
    if (inputs.Length == 0)
        return;
    Console.WriteLine($"| {title} | Sizes | Release | Debug | Memory |\n|---|--:|--:|--:|--:|");
    foreach (Input input in inputs)
    {
        Run[] release = Measure(input, OptimizationLevel.Release), debug = Measure(input, OptimizationLevel.Debug);
        Console.WriteLine($"| {input.Name} | {string.Join(" / ", input.Sizes)} | {Times(release)} | {Times(debug)} " +
            $"| {release.Concat(debug).Max(run => run.Bytes) / 1e6:F0} MB |");
        foreach (Run run in release.Concat(debug).Where(run => areRefused ? !run.IsRefusal : run.Error != ""))
        {
            Console.Error.WriteLine($"{input.Name}: {(run.Error == "" ? "was not refused" : run.Error)}");
            passed = false;
        }
    }
    Console.WriteLine();
}

Run[] Measure(Input input, OptimizationLevel level) =>
    [.. input.Sizes.Select(size => Run.Measure(compiler, assemblies.Build(input, size, level)))];

static string Times(Run[] runs) => $"{string.Join(" / ", runs.Select(run => $"{run.Seconds * 1e3:F0}"))} ms";
