#define DEBUG // for Debug.Assert in Release builds too

using System.Diagnostics;
using System.Numerics;
using System.Text.RegularExpressions;

namespace Cil2Spv.Tests;

public class PrintingTests
{
    [Flags]
    private enum Sides : byte
    {
        Left = 1,
        Right = 2,
    }

    [Fact]
    public void PrimitivesPrint() => PrintsAsOnTheClr(3, i =>
    {
        Console.WriteLine(i);
        Console.WriteLine();
        Console.Write(i / 3.0);
        Console.Write(' ');
        Console.Write(i / 3f);
        Console.Write(i > 0);
        Console.WriteLine(ulong.MaxValue - (uint)i);
        Console.WriteLine(i * 1.50m);
        Console.WriteLine("größer 😀");
    });

    [Fact]
    public void InterpolationPrints()
    {
        string? label = "row", missing = null;
        string?[] words = ["one", null, "three"];
        PrintsAsOnTheClr(3, i =>
            Console.WriteLine($"{label,-5}|{missing}|{words[i],6}|{i,3:X2}|{i / 7f:F2}|{(short)-i}|{{}}"));
    }

    [Fact]
    public void StructsPrint() => PrintsAsOnTheClr(3, i =>
    {
        Console.WriteLine($"{(Sides)(i + 1)} {(Sides)i:D} {new Vector3(i, 1, 0.5f):F1}");
        Console.WriteLine($"{(i, 2.5, 'c')} {(i > 0 ? i : (int?)null)}");
        Console.WriteLine(new Money(i));
        Console.WriteLine(
            new Point(i, 2).ToString() + new Money(i).ToString() + ((Sides)i).ToString() + i.ToString("D3"));
    });

    [Fact]
    public void ConcatenationAndCompositeFormatsPrint()
    {
        string label = "row";
        PrintsAsOnTheClr(3, i =>
        {
            Console.WriteLine("a" + i + ' ' + label);
            Console.WriteLine("a" + i + "b" + (i * 0.5) + "c" + label + "d");
            Console.WriteLine("{0,4:F1} {1} {0}", i, label);
            Console.WriteLine("{3} {2} {1} {0}", i, $"<{i}>", null, 2.5);
            Console.WriteLine(string.Format("[{0:X}]", i + 10) + label);
        });
    }

    [Fact]
    public void TextPassesThroughBranchesAndLoops() => PrintsAsOnTheClr(6, i =>
    {
        string row = "", parity = i % 2 == 0 ? "even" : $"odd {i}";
        string? remark = null;
        for (int k = 0; k < i; k++)
        {
            row += $"{k * i},";
            remark = k == 3 ? $"long {i}" : remark;
        }

        Console.WriteLine(row + parity);
        if (remark is not null)
        {
            Console.WriteLine(remark);
        }
    });

    [Fact]
    public void WorkItemsThatDoNotPrintUseNoRoom() => PrintsAsOnTheClr(2_000_000, i =>
    {
        string text = $"item {i} of many";
        if (i == 1_999_999)
        {
            Console.WriteLine(text);
        }
    });

    [Fact]
    public void ALaunchOnBuffersPrintsWhenItIsWaitedFor()
    {
        using GpuBuffer<int> buffer = FirstGpu.Upload(Count(2, 5));
        Assert.Equal("", Printed(() =>
        {
            FirstGpu.For(0, 2, i => Console.Write(buffer[i]++));
            FirstGpu.For(0, 2, i => Console.Write(-buffer[i]));
        }));
        Assert.Equal("56-6-7", Printed(() => buffer.ToArray()));
        Assert.Equal("", Printed(FirstGpu.Synchronize));
    }

    [Fact]
    public void OutputBeforeAFaultAppears()
    {
        int[] values = new int[1];
        Assert.Equal("before", Printed(() => Assert.Throws<IndexOutOfRangeException>(() => FirstGpu.For(1, 2, i =>
        {
            Console.Write("before");
            values[i] = 1;
            Console.Write("after");
        }))));
    }

    [Fact]
    public void OutputThatDoesNotFitIsCounted()
    {
        const int Lines = 900_000;
        string[] lines = Printed(() => FirstGpu.For(0, Lines, i => Console.WriteLine(i))).Split('\n');
        int lost = int.Parse(Regex.Match(lines[^2], @"Output cut: (\d+) more").Groups[1].Value, provider: null);
        Assert.Equal(Lines, lines.Length - 2 + lost);
        Assert.Equal(lines.Length - 2, lines[..^2].Select(int.Parse).Distinct().Count());
    }

    [Fact]
    public void ACombinedDevicePrintsEachLineOnce()
    {
        int[] values = Count(5000);
        string text = Printed(() => Named("combined").For(0, values.Length, i => Console.WriteLine(values[i])));
        Assert.Equal(values, text.Split('\n', StringSplitOptions.RemoveEmptyEntries).Select(int.Parse).Order());
    }

    [Fact]
    public void AFailedAssertionPrintsAndThrows()
    {
        int[] values = [1, -2, 3];
        Exception? error = null;
        string text = Printed(() => error = Record.Exception(() => FirstGpu.For(0, 3, i =>
        {
            Trace.Assert(values[i] != 0);
            Debug.Assert(values[i] > 0, $"element {i} is {values[i]}");
            values[i] = 9;
        })));
        Assert.Matches(@"^Assertion failed at .*PrintingTests.cs:line \d+: element 1 is -2\r?\n$", text);
        Assert.Contains("work item 1", Assert.IsType<InvalidOperationException>(error).Message);
        Assert.Equal(-2, values[1]);
    }

    [Fact]
    public void PrintingWorksInsideTry() => PrintsAsOnTheClr(3, i =>
    {
        try
        {
            Report(6 / i);
        }
        catch (DivideByZeroException)
        {
            Report(-1);
        }

        static void Report(int value) => Console.WriteLine($"got {value}");
    });

    private static void PrintsAsOnTheClr(int count, [GpuKernel] Action<int> body) =>
        Assert.Equal(Printed(() => Gpu.SingleCpu.For(0, count, body)), PrintedOnDevice(count, body));

    private static string PrintedOnDevice(int count, [GpuKernel] Action<int> body)
    {
        using var console = new Capture();
        FirstGpu.For(0, count, body);
        return console.ToString();
    }

    private static string Printed(Action action)
    {
        using var console = new Capture();
        action();
        return console.ToString();
    }

    private readonly record struct Point(int X, double Y);

    private readonly struct Money(int cents)
    {
        public override string ToString() => $"{cents} ct";
    }

    private sealed class Capture : StringWriter
    {
        private readonly TextWriter console = Console.Out;

        public Capture() => Console.SetOut(this);

        protected override void Dispose(bool disposing)
        {
            Console.SetOut(console);
            base.Dispose(disposing);
        }
    }
}
