using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;

namespace Cil2Spv.Tests;

/// <summary>Compiles C# as a library project would, with its implicit usings.</summary>
internal static class Roslyn
{
    private static readonly SyntaxTree Usings = CSharpSyntaxTree.ParseText(string.Concat(
        from name in (string[])["", ".IO", ".Linq", ".Collections.Generic", ".Threading", ".Threading.Tasks"]
        select $"global using System{name};"));

    private static readonly MetadataReference[] Framework =
    [
        .. Directory.GetFiles(Path.GetDirectoryName(typeof(object).Assembly.Location)!, "System.*.dll")
            .Select(path => MetadataReference.CreateFromFile(path)),
    ];

    /// <summary>The files see only the framework.</summary>
    public static CSharpCompilation Compile(string name, SyntaxTree[] files) =>
        CSharpCompilation.Create(name, [.. files, Usings], Framework, new(OutputKind.DynamicallyLinkedLibrary));

    /// <summary>The source also sees the library and these tests.</summary>
    public static CSharpCompilation Compile(string name, string source) =>
        Compile(name, [CSharpSyntaxTree.ParseText("using Cil2Spv; " + source)]).AddReferences(
            MetadataReference.CreateFromFile(typeof(Gpu).Assembly.Location),
            MetadataReference.CreateFromFile(typeof(Roslyn).Assembly.Location));
}
