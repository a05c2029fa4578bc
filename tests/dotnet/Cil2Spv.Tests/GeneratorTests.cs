using Cil2Spv.Generator;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;

namespace Cil2Spv.Tests;

public class GeneratorTests
{
    [Theory]
    [InlineData("C2S1001", "K", "class C { [GpuKernel] public void K(int i, int[] a) { } }")]
    [InlineData("C2S1002", "K", "class C { [GpuKernel] public static int K(int i) => i; }")]
    [InlineData("C2S1002", "K", "class C { [GpuKernel] public static async void K(int i) { } }")]
    [InlineData("C2S1003", "K", "class C { [GpuKernel(Rank = 4)] public static void K(int i) { } }")]
    [InlineData("C2S1004", "K", "class C { [GpuKernel] public static void K() { } }")]
    [InlineData("C2S1004", "f", "class C { [GpuKernel(Rank = 2)] public static void K(int i, float f) { } }")]
    [InlineData("C2S1005", "total", "class C { [GpuKernel] public static void K(int i, ref int total) { } }")]
    [InlineData("C2S1006", "K", "class C { [GpuKernel] static void K(int i, int[] a) { } }")]
    [InlineData("C2S1006", "K", "file class C { [GpuKernel] public static void K(int i, int[] a) { } }")]
    [InlineData("C2S1007", "K", "class C<T> { [GpuKernel] public static void K<T>(int i, T[] a) { } }")]
    public void PointsAtAWrongDeclaration(string code, string place, string source)
    {
        Diagnostic problem = Assert.Single(Generate(source, out _));
        Assert.Equal(code, problem.Id);
        Assert.Equal(place, problem.Location.SourceTree!.GetText().ToString(problem.Location.SourceSpan));
    }

    [Theory]
    [InlineData("class C { [GpuKernel(FastMath = true)] void Step(int i) { } }")]
    [InlineData(
        "namespace @class.A { struct @int { [GpuKernel] public static void K<@void>(int i, Span<@void> a) { } } }")]
    [InlineData(
        "class C { [GpuKernel] public static void K(int i, Span<int> a) { } } class c { [GpuKernel] public static void K(int i) { } }"
    )]
    [InlineData(
        "class C { [GpuKernel] public static void K<T>(int i, Span<T> a) { } [GpuKernel] public static void K<U>(int i, ReadOnlySpan<U> a) { } }"
    )]
    [InlineData(
        "class C<T> { public class D<U> where U : class, IComparable<T>, new() { [GpuKernel] public static void K(int i, U[] a, (T, int Count)[] b) { } } }"
    )]
    [InlineData(
        "class C { [GpuKernel] public static void K(int i, string s = \"a\\\"\\n*/\", decimal d = 1.5m, long n = long.MinValue, bool b = true) { } }"
    )]
    [InlineData(
        "public interface I { [GpuKernel] public static void K(int i, ref readonly Guid id, scoped Span<string?> names, params int[] rest) { } }"
    )]
    [InlineData(
        @"class Яд\u0440о { [GpuKernel] public static void Launch(int x, Span<int> device, int call, int @ref, string start = ""\u2028\ud800{0}"", char Launcher = '\'') { } }"
    )]
    [InlineData("class C { [GpuKernel] public static void CGpu<@scoped>(int i, Span<@scoped> a, @scoped b) { } }")]
    public void WritesCodeThatCompilesWithoutUnsafeCode(string source)
    {
        Assert.Empty(Generate(source, out Compilation result));
        Assert.DoesNotContain(result.GetDiagnostics(), diagnostic => diagnostic.Severity == DiagnosticSeverity.Error);
    }

    [Fact]
    public void WritesFewOverloadsForManySpans()
    {
        string spans = string.Join(", ", Count(20).Select(number => $"Span<T> s{number}"));
        Generate($"class C {{ [GpuKernel] public static void K<T>(int i, {spans}) {{ }} }}", out Compilation result);
        Assert.Equal(3, result.GetTypeByMetadataName("CGpu")!.GetMembers("K").Length);
    }

    private static Diagnostic[] Generate(string source, out Compilation result)
    {
        CSharpGeneratorDriver
            .Create(new LauncherGenerator())
            .RunGeneratorsAndUpdateCompilation(Roslyn.Compile("Kernels", source), out result, out var problems);
        return [.. problems];
    }
}
