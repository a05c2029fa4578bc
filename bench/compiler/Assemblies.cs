using System.Runtime.InteropServices;
using System.Text;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.Emit;

namespace CompilerBench;

/// <summary>Builds the inputs. They stay in <paramref name="directory"/>, for later runs and profilers.</summary>
sealed class Assemblies(string directory)
{
    const int StackForDeepCode = 1 << 30;

    public static string Library => typeof(Cil2Spv.Gpu).Assembly.Location;

    readonly MetadataReference[] references =
    [
        .. new[] { "System.Private.CoreLib.dll", "System.Runtime.dll", "System.Collections.dll" }
            .Select(name => Path.Combine(RuntimeEnvironment.GetRuntimeDirectory(), name))
            .Append(Library)
            .Select(path => MetadataReference.CreateFromFile(path)),
    ];

    /// <summary>Returns the assembly's path.</summary>
    public string Build(Input input, int size, OptimizationLevel level)
    {
        string name = $"{input.Name.Replace(' ', '-')}-{size}-{level}", stem = Path.Combine(directory, name);
        string source = "using System; using System.Collections.Generic; using System.Runtime.CompilerServices; " +
            "using Cil2Spv;\n" +
            $"public static class Program {{\n{input.Members(size)}}}\n";
        if (File.Exists($"{stem}.cs") && File.ReadAllText($"{stem}.cs") == source)
            return $"{stem}.dll";

        Directory.CreateDirectory(directory);
        var thread = new Thread(() => Emit(name, stem, source, level), StackForDeepCode);
        thread.Start();
        thread.Join();
        File.WriteAllText($"{stem}.cs", source);
        return $"{stem}.dll";
    }

    void Emit(string name, string stem, string source, OptimizationLevel level)
    {
        var options = new CSharpCompilationOptions(OutputKind.DynamicallyLinkedLibrary, optimizationLevel: level,
            concurrentBuild: false, deterministic: true);
        SyntaxTree tree = CSharpSyntaxTree.ParseText(source, path: $"{name}.cs", encoding: Encoding.UTF8);
        using FileStream assembly = File.Create($"{stem}.dll"), symbols = File.Create($"{stem}.pdb");
        var portable = new EmitOptions(debugInformationFormat: DebugInformationFormat.PortablePdb);
        EmitResult result =
            CSharpCompilation.Create(name, [tree], references, options).Emit(assembly, symbols, options: portable);
        if (!result.Success)
            throw new InvalidOperationException($"{result.Diagnostics.MaxBy(found => found.Severity)}");
    }
}
