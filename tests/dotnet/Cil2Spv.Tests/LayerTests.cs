using System.Runtime.CompilerServices;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

namespace Cil2Spv.Tests;

/// <summary>
/// Keeps the order of the library's folders that docs/architecture.md gives. The public types of several folders share
/// one namespace, so this asks the C# compiler where each name is declared.
/// </summary>
public class LayerTests
{
    private const string TopFiles = ".";

    // From the bottom. A folder may use those on earlier lines.
    private static readonly string[][] Layers =
    [
        ["Common", "Native", "Profiling", "Randomness"],
        ["Device", "Memory"],
        ["Modules"],
        ["Kernels", "Printing"],
        ["Launching"],
        ["HostData"],
        ["Core"],
        ["Cpu", "Vulkan"],
        ["Combining", "CompilerServices"],
        [TopFiles],
        ["Algorithms"],
        ["Queries"],
    ];

    [Fact]
    public void EachFolderUsesOnlyThoseBelowIt()
    {
        string root = LibraryFolder();
        SyntaxTree[] files =
        [
            .. Directory.GetFiles(root, "*.cs", SearchOption.AllDirectories).Select(path =>
                CSharpSyntaxTree.ParseText(File.ReadAllText(path), path: Path.GetRelativePath(root, path))),
        ];
        Assert.Equal(Layers.SelectMany(layer => layer).Order(), files.Select(FolderOf).Distinct().Order());
        Assert.All(FindUpwardUses(files), use => Assert.Fail(use));
    }

    [Fact]
    public void FindsAUseWithinOneNamespace() =>
        Assert.Equal(
            ["Core/Low.cs uses Gpu, of Gpu.cs"],
            FindUpwardUses(
            [
                CSharpSyntaxTree.ParseText("class Gpu : Low { }", path: "Gpu.cs"),
                CSharpSyntaxTree.ParseText("class Low { object Make() => new Gpu(); }", path: "Core/Low.cs"),
            ]));

    private static IEnumerable<string> FindUpwardUses(SyntaxTree[] files)
    {
        CSharpCompilation library = Roslyn.Compile("Library", files);
        return (
            from file in files
            let model = library.GetSemanticModel(file)
            from name in file.GetRoot().DescendantNodes().OfType<SimpleNameSyntax>()
            let symbol = model.GetSymbolInfo(name).Symbol
            where symbol is not (null or INamespaceSymbol)
            let home = symbol.Locations.FirstOrDefault()?.SourceTree
            where home is not null && FolderOf(home) != FolderOf(file) && LevelOf(home) >= LevelOf(file)
            select $"{file.FilePath} uses {symbol.Name}, of {home.FilePath}").Distinct();
    }

    private static string FolderOf(SyntaxTree file) =>
        file.FilePath.Split('/', '\\') is [var folder, _, ..] ? folder : TopFiles;

    private static int LevelOf(SyntaxTree file) => Array.FindIndex(Layers, layer => layer.Contains(FolderOf(file)));

    private static string LibraryFolder([CallerFilePath] string thisFile = "") =>
        Path.GetFullPath(Path.Combine(thisFile, "../../../../dotnet/Cil2Spv"));
}
