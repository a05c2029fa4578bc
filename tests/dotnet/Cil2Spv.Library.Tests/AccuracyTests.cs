using Cil2Spv.Accuracy;

namespace Cil2Spv.Library.Tests;

/// <summary>The elementary functions keep their promise on the device.</summary>
public class AccuracyTests
{
    [Fact]
    public void Singles() => Assert.All(Enum.GetValues<Function>(), function =>
        Check(new DeviceFunctions(TestDevice).Measure<float>(function, 500)));

    [Fact]
    public void Doubles() => Assert.All(Enum.GetValues<Function>(), function =>
        Check(new DeviceFunctions(TestDevice).Measure<double>(function, 500)));

    [Fact]
    public void FastMathIsRoughlyRight()
    {
        Function[] functions = Enum.GetValues<Function>();
        float[] singles = new float[functions.Length];
        double[] doubles = new double[functions.Length];
        TestDevice.For(0, functions.Length, [GpuKernel(FastMath = true)] (int i) =>
        {
            singles[i] = functions[i].Apply((float)Argument(functions[i]), 3);
            doubles[i] = functions[i].Apply(Argument(functions[i]), 3);
        });
        Assert.All(functions, (function, i) =>
        {
            Assert.Equal(function.Apply(Argument(function), 3), singles[i], 1e-3);
            Assert.Equal(function.Apply(Argument(function), 3), doubles[i], 1e-10);
        });
    }

    private static double Argument(Function function) => function == Function.Acosh ? 1.7 : 0.7;

    private static void Check(Measurement measurement) => Assert.True(measurement.KeepsPromise, measurement.WorstCase);
}
