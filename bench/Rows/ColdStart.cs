using System.Diagnostics;
using System.Runtime.CompilerServices;
using ILGPU;
using ILGPU.Runtime;

namespace Bench.Rows;

/// <summary>
/// The time from starting a process to its first result, the CLR's own start included. Each side has its own method,
/// so that a child loads only that side's library.
/// </summary>
static class ColdStart
{
    public const string Option = "--cold-start";
    const string Ours = "cil2spv", Cpu = "Parallel.For";
    const int Length = 1024;

    public static IEnumerable<Row> Rows(Machine machine)
    {
        string rival = machine.HasCuda ? Peer.Name : Cpu;
        yield return new("Cold start, process to first result", () => new(Time(Ours), rival, Time(rival)));
    }

    public static int RunChild(string side)
    {
        float[] numbers = new float[Length];
        for (int i = 0; i < Length; i++) numbers[i] = i;
        if (side == Ours) DoubleWithOurs(numbers);
        else if (side == Peer.Name) DoubleWithIlgpu(numbers);
        else DoubleOnCpu(numbers);

        for (int i = 0; i < Length; i++)
            if (numbers[i] != 2 * i) return 1;
        using Stream output = Console.OpenStandardOutput();
        output.WriteByte((byte)'\n');
        return 0;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void DoubleWithOurs(float[] numbers) => Gpu.For(0, Length, i => numbers[i] *= 2);

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void DoubleOnCpu(float[] numbers) => Parallel.For(0, Length, i => numbers[i] *= 2);

    // Nothing is disposed, so that the result is not kept waiting.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static void DoubleWithIlgpu(float[] numbers)
    {
        Accelerator accelerator = Peer.OpenCuda(withMath: false)!.Accelerator;
        var buffer = accelerator.Allocate1D(numbers);
        accelerator.LoadAutoGroupedStreamKernel<Index1D, ArrayView<float>>(IlgpuDouble)(Length, buffer.View);
        buffer.CopyToCPU(numbers);
    }

    static void IlgpuDouble(Index1D i, ArrayView<float> numbers) => numbers[i] *= 2;

    static double Time(string side) => Clock.Median(Enumerable.Range(0, 5).Select(_ => TimeChild(side)));

    static double TimeChild(string side)
    {
        string program = Environment.ProcessPath!;
        string[] assembly =
            Path.GetFileNameWithoutExtension(program) == "dotnet" ? [typeof(ColdStart).Assembly.Location] : [];
        var start = new ProcessStartInfo(program, [.. assembly, Option, side]) { RedirectStandardOutput = true };
        var clock = Stopwatch.StartNew();
        using Process child = Process.Start(start)!;
        bool answered = child.StandardOutput.ReadLine() is not null;
        double seconds = clock.Elapsed.TotalSeconds;
        child.WaitForExit();
        Data.Verify(answered && child.ExitCode == 0, side);
        return seconds;
    }
}
