// The differential tester: random methods must give the CLR's answers and exceptions at every stage.
using System.Collections.Concurrent;
using System.Diagnostics;
using Differential;
using Differential.Generator;

const int BatchSize = 60, EnoughFailures = 5;

if (Options.Parse(args) is not Options options)
{
    Console.Error.WriteLine(Options.Usage);
    return 2;
}

Environment.SetEnvironmentVariable("MESA_SHADER_CACHE_DISABLE", "true"); // no shader is ever seen twice
Environment.SetEnvironmentVariable("CIL2SPV_MERGE_ALWAYS", "1"); // the launches are small
var clock = Stopwatch.StartNew();
var pipeline = new Pipeline(options.Compiler, options.Interpreter);
var failures = new ConcurrentQueue<Failure>();
int done = 0;

int[][] batches = [.. Enumerable.Range(options.Seed, options.Count).Chunk(BatchSize)];
var oneAtATime = Partitioner.Create(batches, EnumerablePartitionerOptions.NoBuffering);
Parallel.ForEach(oneAtATime, new() { MaxDegreeOfParallelism = Environment.ProcessorCount }, (seeds, loop) =>
{
    foreach (Stage[] stages in options.Stages.GroupBy(stage => stage.Kind, (_, alike) => alike.ToArray()))
    {
        Subject[] subjects = [.. seeds.Select(seed => new Subject(seed, Generate(seed, stages[0])))];
        if (options.Save is not null) pipeline.Save(subjects, stages, options.Save);
        else pipeline.Check(subjects, stages).Take(EnoughFailures).ToList().ForEach(Report);
    }

    if (failures.Count >= EnoughFailures) loop.Stop();
    int count = Interlocked.Add(ref done, seeds.Length);
    if (count % (20 * BatchSize) == 0) Console.WriteLine($"{count} methods after {clock.Elapsed.TotalSeconds:F0} s");
});

if (options.Save is not null)
{
    Pipeline.SaveRunner(options.Save);
    Console.WriteLine($"Saved {done} methods. In {options.Save}, run: dotnet {Pipeline.Runner} .");
    return 0;
}

Coverage coverage = pipeline.Coverage;
if (!coverage.IsEmpty) Console.WriteLine(coverage);
if (!coverage.IsEnough) Console.WriteLine("FAIL: fewer than a quarter of them ran a merged variant, or a wide one");

if (failures.MinBy(failure => failure.Id) is Failure first)
{
    string source = new Shrinker(pipeline, first.Stage).Shrink(Generate(first.Id, first.Stage), options.ShrinkTime);
    Console.WriteLine($"\nSeed {first.Id} in stage {first.Stage.Name}, shrunk:\n{source}\n");
    foreach (Failure failure in pipeline.Check([new(first.Id, source)], [first.Stage])) Console.WriteLine(failure);
}
Console.WriteLine($"{done} methods from seed {options.Seed} in {clock.Elapsed.TotalSeconds:F0} s: " +
    (failures.IsEmpty ? "all agree with the CLR" : $"at least {failures.Count} differ from the CLR"));
return failures.IsEmpty && coverage.IsEnough ? 0 : 1;

static string Generate(int seed, Stage stage) => stage.Kind switch
{
    SubjectKind.ArrayKernel => ArrayKernelGenerator.Generate(seed),
    SubjectKind.GroupKernel => GroupKernelGenerator.Generate(seed),
    _ => MethodGenerator.Generate(seed),
};

void Report(Failure failure)
{
    failures.Enqueue(failure);
    Console.WriteLine(failure);
}
