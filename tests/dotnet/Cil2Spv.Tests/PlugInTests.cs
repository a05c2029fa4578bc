using System.Diagnostics;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.Loader;
using Microsoft.CodeAnalysis;

namespace Cil2Spv.Tests;

/// <summary>Assemblies that the program loads while it runs.</summary>
public sealed class PlugInTests : IDisposable
{
    private readonly DirectoryInfo folder = Directory.CreateTempSubdirectory("cil2spv-");

    public static int[] Tabulate(int count, [GpuKernel] Func<int, int> function)
    {
        int[] table = new int[count];
        Gpu.Cpu.For(0, count, i => table[i] = function(i));
        return table;
    }

    [Fact]
    public void TheCpuSeesWhatALaterAssemblysDelegateUses()
    {
        Assert.Equal([0, 2], Tabulate(2, i => 2 * i));
        string file = Build("Late", """
            using static Cil2Spv.Tests.PlugInTests;
            public static class Late
            {
                public static int[] Draw(Random random) => Tabulate(300_000, i => random.Next());
                public static int[] Places() => Tabulate(4, [GpuKernel(GroupSize = [2])] (int i) => Workgroup.LocalX);
            }
            """);
        CompileKernels(file);
        Type late = Assembly.LoadFrom(file).GetType("Late")!;

        var twin = new Random(6);
        Assert.Equal(Count(300_000).Select(_ => twin.Next()), late.GetMethod("Draw")!.Invoke(null, [new Random(6)]));
        Assert.Equal((int[])[0, 1, 0, 1], late.GetMethod("Places")!.Invoke(null, null));
    }

    [Fact]
    public void ASearchForModulesLetsOtherAssembliesBeUnloaded()
    {
        WeakReference context = SearchWhileLoaded(Build("Bystander", "class Bystander { }"));
        for (int round = 0; round < 20 && context.IsAlive; round++)
        {
            GC.Collect();
            GC.WaitForPendingFinalizers();
        }

        Assert.False(context.IsAlive);

        [MethodImpl(MethodImplOptions.NoInlining)]
        static WeakReference SearchWhileLoaded(string file)
        {
            var context = new AssemblyLoadContext(null, isCollectible: true);
            context.LoadFromAssemblyPath(file);

            // The compiler does not see this launch, so every assembly is searched for its module.
            Gpu.Cpu.Submit(new Launching.Launch(Launching.Grid.Between(0, 1), (int _) => { }));
            context.Unload();
            return new WeakReference(context, trackResurrection: true);
        }
    }

    public void Dispose() => folder.Delete(recursive: true);

    private static void CompileKernels(string file)
    {
        string compiler = Path.Combine(AppContext.BaseDirectory, "../../../../bin/cil2spv");
        using Process process = Process.Start(compiler, [file, "-r", AppContext.BaseDirectory]);
        process.WaitForExit();
        Assert.Equal(0, process.ExitCode);
    }

    private string Build(string name, string source)
    {
        string file = Path.Combine(folder.FullName, name + ".dll");
        Assert.DoesNotContain(
            Roslyn.Compile(name, source).Emit(file).Diagnostics,
            diagnostic => diagnostic.Severity == DiagnosticSeverity.Error);
        return file;
    }
}
