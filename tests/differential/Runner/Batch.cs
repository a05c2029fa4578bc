using System.Reflection;
using System.Runtime.Loader;
using Cil2Spv;

namespace Differential;

/// <summary>What the CLR made of one input: the row that was left, or the exception's type.</summary>
sealed record Outcome(long[] Input, string Text, bool Threw, bool SawSubnormal)
{
    public static string Describe(IEnumerable<long> row) => string.Join(' ', row.Select(value => value.ToString("x")));

    public string Contrast(string where, string actual) =>
        $"on [{Describe(Input)}] the CLR gives [{Text}] but {where} gives [{actual}]";
}

/// <summary>A generated method: number <paramref name="Position"/> in its kernel.</summary>
sealed record Method(int Id, int Kernel, int Position, Outcome[] Expected, Action<GpuDevice, int, long[]> Launch);

/// <summary>
/// An assembly of generated methods, loaded and run on the CLR. The tester's BatchSource gives its shape.
/// </summary>
public sealed class Batch
{
    public const string FileName = "Batch.dll";

    readonly FieldInfo sawSubnormal;

    internal Batch(string path)
    {
        Location = Path.GetFullPath(path);
        Stage = Stage.Of(Location);
        Assembly assembly = new AssemblyLoadContext(Location).LoadFromAssemblyPath(Location);
        sawSubnormal = assembly.GetType("Prelude", throwOnError: true)!.GetField("SawSubnormal")!;
        for (int kernel = 0; assembly.GetType($"Kernel{kernel}") is Type type; kernel++)
        {
            var run = type.GetMethod("Run")!.CreateDelegate<Action<int, long[], int>>();
            var launch = type.GetMethod("Launch")!.CreateDelegate<Action<GpuDevice, int, long[]>>();
            foreach ((int position, int id) in ((int[])type.GetProperty("Ids")!.GetValue(null)!).Index())
            {
                Outcome[] expected = [.. Inputs.Rows.Select(row => RunOnClr(run, position, row))];
                Methods.Add(new(id, kernel, position, expected, launch));
            }
        }
    }

    /// <summary>The one assembly outside the framework that a batch refers to.</summary>
    public static string Library => typeof(Gpu).Assembly.Location;

    internal string Location { get; }
    internal Stage Stage { get; }
    internal List<Method> Methods { get; } = [];

    Outcome RunOnClr(Action<int, long[], int> run, int position, long[] input)
    {
        long[] row = [.. input];
        sawSubnormal.SetValue(null, false);
        Exception? thrown = Probe.Catch(() => run(position, row, 0));
        string text = thrown?.GetType().FullName ?? Outcome.Describe(row);
        return new(input, text, thrown is not null, (bool)sawSubnormal.GetValue(null)!);
    }
}
