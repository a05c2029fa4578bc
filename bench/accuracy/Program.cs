// Prints each function's worst error on Gpu.Default as a Markdown table, and fails if one breaks the promise.
// The argument, if any, is the number of random samples for each function and type. --every-float also tries each
// function of one float at all 2^32 arguments, which needs a fast device that keeps subnormals.
using Cil2Spv;
using Cil2Spv.Accuracy;

const string EveryFloatOption = "--every-float";
bool everyFloat = args.Contains(EveryFloatOption);
string[] numbers = [.. args.Where(argument => argument != EveryFloatOption)];
int count = 2500 * Environment.ProcessorCount;
if (numbers.Length > 1 || (numbers.Length == 1 && !(int.TryParse(numbers[0], out count) && count > 0)))
{
    Console.Error.WriteLine($"usage: Accuracy [{EveryFloatOption}] [SAMPLES]");
    return 2;
}

var device = new DeviceFunctions(Gpu.Default);
Console.WriteLine($"{Gpu.Default.Name}: the special values and {count:N0} random arguments a function.");
Console.WriteLine($"Subnormal floats are {Kept(device.KeepsSubnormals<float>())}.");
Console.WriteLine($"Subnormal doubles are {Kept(device.KeepsSubnormals<double>())}.");
Console.WriteLine();
Console.WriteLine("| Function | `float`, ULP | Same as the CLR | `double`, ULP | Same as the CLR |");
Console.WriteLine("|---|--:|--:|--:|--:|");
List<Measurement> failures = [];
foreach (Function function in Enum.GetValues<Function>())
{
    Measurement[] row = [MeasureSingles(function), device.Measure<double>(function, count)];
    Console.WriteLine($"| `{function}` | {Cells(row[0])} | {Cells(row[1])} |");
    failures.AddRange(row.Where(measurement => !measurement.KeepsPromise));
}
failures.ForEach(failure => Console.Error.WriteLine($"Too far off: {failure.WorstCase}"));
return failures.Count == 0 ? 0 : 1;

Measurement MeasureSingles(Function function)
{
    Measurement sampled = device.Measure<float>(function, count);
    (double error, float near) =
        everyFloat && !function.TakesTwo() ? EveryFloat.FindWorst(Gpu.Default, function) : default;
    return error > sampled.WorstError
        ? sampled with { WorstError = error, WorstCase = $"Single {function} near {near}: {error:F2} ULP" }
        : sampled;
}

static string Cells(Measurement measurement) => $"{measurement.WorstError:F2} | {measurement.SameAsClr:P1}";

static string Kept(bool kept) => kept ? "kept" : "flushed by the driver, and left out";
