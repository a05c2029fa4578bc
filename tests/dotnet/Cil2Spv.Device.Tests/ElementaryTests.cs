using System.Numerics;
using System.Reflection;
using Cil2Spv.Accuracy;
using Xunit.Abstractions;

namespace Cil2Spv.Device.Tests;

/// <summary>The elementary functions are within 2 ULP, with the CLR's special values, on every driver.</summary>
public class ElementaryTests(ITestOutputHelper output)
{
    public static TheoryData<Function> Functions => new(Enum.GetValues<Function>());

    // The others keep the framework's IL, which is made of exact operations.
    public static TheoryData<Function> DoubleFunctions =>
        new(Enum.GetValues<Function>().Except([Function.SinPi, Function.CosPi, Function.TanPi, Function.Hypot]));

    // CIL2SPV_SAMPLES asks for a longer run.
    private static int Count => int.Parse(Environment.GetEnvironmentVariable("CIL2SPV_SAMPLES") ?? "1500");

    [Theory]
    [MemberData(nameof(Functions))]
    public void SinglesAreAccurate(Function function) =>
        CheckAccuracy<float>(function, typeof(MathFStandIns), typeof(SingleStandIns));

    [Theory]
    [MemberData(nameof(DoubleFunctions))]
    public void DoublesAreAccurate(Function function) =>
        CheckAccuracy<double>(function, typeof(MathStandIns), typeof(DoubleStandIns));

    [Theory]
    [MemberData(nameof(ExactTests.Drivers), MemberType = typeof(ExactTests))]
    public void RepresentableResultsAreExact(Driver driver)
    {
        Hardware.Simulate(driver, 1);
        for (int root = -200; root <= 200; root++)
        {
            Assert.Equal(root, MathFStandIns.Cbrt(root * root * root));
            Assert.Equal(root * 1001.0, MathStandIns.Cbrt(root * root * root * 1003003001.0));
            BigInteger power = 1;
            for (int n = 0; n < 60 && BigInteger.Abs(power) < 1L << 53; n++, power *= root)
            {
                Assert.Equal((double)power, MathStandIns.Pow(root, n));
                Assert.True(BigInteger.Abs(power) > 1 << 24 || (float)power == MathFStandIns.Pow(root, n));
                Assert.True(root < 2 || n == 0 || root == DoubleStandIns.RootN((double)power, n));
                Assert.True(root < 2 || n == MathStandIns.Log((double)power, root));
            }
        }
        for (int n = -149; n < 128; n++)
        {
            Assert.Equal(n, MathFStandIns.Log2(MathF.ScaleB(1, n)));
            Assert.Equal(MathF.ScaleB(1, n), SingleStandIns.Exp2(n));
            Assert.Equal(7 * n, MathStandIns.Log2(Math.ScaleB(1, 7 * n)));
            Assert.Equal(Math.ScaleB(1, 7 * n), MathStandIns.Pow(2, 7 * n));
        }
        for (int n = -22; n <= 22; n++)
        {
            Assert.Equal(n, MathStandIns.Log10(double.Parse($"1e{n}")));
            Assert.Equal(n, MathFStandIns.Log10(float.Parse($"1e{n}")));
            Assert.Equal(double.Parse($"1e{Math.Abs(n)}"), DoubleStandIns.Exp10(Math.Abs(n)));
        }
        Assert.Equal([1, 1, 1], [MathStandIns.Exp(0), MathStandIns.Cos(0), MathStandIns.Cosh(0)]);
        Assert.Equal([1, Math.E], [MathStandIns.Log(Math.E), MathStandIns.Exp(1)]);
        Assert.Equal([1, MathF.E], [MathFStandIns.Exp(0), MathFStandIns.Exp(1)]);
        Assert.Equal([Math.PI, Math.PI, Math.PI],
            [MathStandIns.Acos(-1), 2 * MathStandIns.Asin(1), 4 * MathStandIns.Atan(1)]);
        Assert.Equal([MathF.PI, MathF.PI / 4], [MathFStandIns.Atan2(0, -1), MathFStandIns.Atan2(3, 3)]);
    }

    [Fact]
    public void AnglesNearestToMultiplesOfHalfPi()
    {
        Hardware.Simulate(Driver.Exact);
        double nearest = Math.ScaleB(6381956970095103, 797);
        Assert.Equal(Truth.Of(Function.Cos, nearest, 0).ToDouble(), MathStandIns.Cos(nearest), 2e-34);
        float nearestSingle = MathF.ScaleB(16367173, 72);
        Assert.Equal(Math.Cos(nearestSingle), MathFStandIns.Cos(nearestSingle), 2e-16);
    }

    private static Func<T, T, T> StandIn<T>(Function function, Type[] classes)
        where T : INumber<T>
    {
        string name = function switch
        {
            Function.SinCosSin or Function.SinCosCos => "SinCos",
            Function.LogInBase => "Log",
            _ => function.ToString(),
        };
        MethodInfo method = classes.SelectMany(type => type.GetMethods())
            .Single(method => method.Name == name && method.GetParameters().Length == (function.TakesTwo() ? 2 : 1));
        return function switch
        {
            Function.SinCosSin => (x, _) => (((T, T))method.Invoke(null, [x])!).Item1,
            Function.SinCosCos => (x, _) => (((T, T))method.Invoke(null, [x])!).Item2,
            Function.RootN => (x, y) => (T)method.Invoke(null, [x, (int)short.CreateSaturating(y)])!,
            _ => (x, y) => (T)method.Invoke(null, function.TakesTwo() ? [x, y] : [x])!,
        };
    }

    private void CheckAccuracy<T>(Function function, params Type[] classes)
        where T : IBinaryFloatingPointIeee754<T>, IMinMaxValue<T>
    {
        var samples = new Samples<T>(function, Count);
        Func<T, T, T> standIn = StandIn<T>(function, classes);
        var operands = new Operands(2);
        foreach (Driver driver in Enum.GetValues<Driver>())
        {
            (double error, int i, T result) = Enumerable.Range(0, samples.X.Length).Max(i =>
            {
                operands.Perturb(driver);
                T result = standIn(samples.X[i], samples.Y[i]);
                return (samples.Error(i, result), i, result);
            });
            string report =
                $"{typeof(T).Name} {function}({samples.X[i]}, {samples.Y[i]}) = {result}, {driver}: {error:F2} ULP";
            output.WriteLine(report);
            Assert.True(error <= 2, report);
        }
    }
}
