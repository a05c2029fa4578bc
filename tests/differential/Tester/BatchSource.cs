using Differential.Generator;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.Emit;

namespace Differential;

/// <summary>The source of a class Subject, whose Run method is under test.</summary>
sealed record Subject(int Id, string Source);

/// <summary>Puts subjects into kernels, and compiles them to an assembly.</summary>
static class BatchSource
{
    /// <summary>A driver's fixed cost for a pipeline is shared, while its cost for a large one grows fast.</summary>
    const int MethodsPerKernel = 3;

    const string Usings = """
        global using System;
        global using System.Runtime.InteropServices;
        global using static Prelude;
        [assembly: System.Runtime.Versioning.TargetFramework(".NETCoreApp,Version=v10.0")]
        """;

    static readonly CSharpCompilation Empty = CSharpCompilation.Create(
        Path.GetFileNameWithoutExtension(Batch.FileName),
        [Parse(Usings, "Usings.cs"), ParseResource("Prelude.cs"), ParseResource("GroupMember.cs")],
        File.ReadLines(Path.Combine(AppContext.BaseDirectory, "references.txt"))
            .Select(path => MetadataReference.CreateFromFile(path)),
        new(OutputKind.DynamicallyLinkedLibrary, allowUnsafe: true, deterministic: true, concurrentBuild: false));

    public static bool Compiles(string source)
    {
        SyntaxTree tree = ParseSubject(new(0, source));
        return !Errors(AddLaunchers(Empty.AddSyntaxTrees(tree)).GetSemanticModel(tree).GetDiagnostics()).Any();
    }

    public static byte[] Compile(Subject[] subjects, Stage stage)
    {
        string kernels =
            stage.Kind is SubjectKind.Method ? string.Concat(subjects.Chunk(MethodsPerKernel).Select(Kernel)) : "";
        OptimizationLevel level = stage.Release ? OptimizationLevel.Release : OptimizationLevel.Debug;
        using var image = new MemoryStream();
        Compilation compilation = Empty
            .WithOptions(Empty.Options.WithOptimizationLevel(level))
            .AddSyntaxTrees(subjects.Select(ParseSubject))
            .AddSyntaxTrees(Parse(kernels, "Kernels.cs"));
        EmitResult result = AddLaunchers(compilation)
            .Emit(image, options: new(debugInformationFormat: DebugInformationFormat.Embedded));
        if (Errors(result.Diagnostics).FirstOrDefault() is Diagnostic error)
            throw new InvalidOperationException($"The generator wrote bad C#: {error}\n{error.Location.SourceTree}");
        return image.ToArray();
    }

    static Compilation AddLaunchers(Compilation compilation)
    {
        CSharpGeneratorDriver.Create(new Cil2Spv.Generator.LauncherGenerator())
            .RunGeneratorsAndUpdateCompilation(compilation, out Compilation extended, out _);
        return extended;
    }

    static string Kernel(Subject[] subjects, int number) => $$"""
        public static class Kernel{{number}}
        {
            public static int[] Ids => [{{string.Join(", ", subjects.Select(subject => subject.Id))}}];

            public static void Launch(Cil2Spv.GpuDevice device, int method, long[] data) =>
                device.For(0, data.Length / {{Inputs.RowLength}}, i => Run(method, data, i));

            public static void Run(int method, long[] data, int i)
            {
                Span<long> row = data.AsSpan(i * {{Inputs.RowLength}} + 1, {{Inputs.RowLength - 1}});
                data[i * {{Inputs.RowLength}}] = {{string.Concat(subjects.Select((subject, position) =>
                    $"method == {position} ? Case{subject.Id}.Subject.Run(row) : "))}} 0;
            }
        }

        """;

    static IEnumerable<Diagnostic> Errors(IEnumerable<Diagnostic> diagnostics) =>
        diagnostics.Where(diagnostic => diagnostic.Severity == DiagnosticSeverity.Error);

    static SyntaxTree Parse(string source, string path) =>
        CSharpSyntaxTree.ParseText(source, path: path, encoding: System.Text.Encoding.UTF8);

    static SyntaxTree ParseSubject(Subject subject) => Parse(
        $"namespace Case{subject.Id}; {GroupKernelGenerator.AddCopyForClr(subject.Source)}", $"Case{subject.Id}.cs");

    static SyntaxTree ParseResource(string name)
    {
        using var reader = new StreamReader(typeof(BatchSource).Assembly.GetManifestResourceStream(name)!);
        return Parse(reader.ReadToEnd(), name);
    }
}
