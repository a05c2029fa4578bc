using System.Numerics;
using System.Runtime.InteropServices;
using Cil2Spv.Accuracy;

namespace Cil2Spv.Library.Tests;

/// <summary>Division, remainder, root and fused multiply-add give the CLR's bits for operands of every size.</summary>
public class ExactTests
{
    private const int Count = 1 << 16;

    [Fact] public void Singles() => Check<float>();
    [Fact] public void Doubles() => Check<double>();

    // A driver's traits vouch for its estimates, whose errors repeat with every fourfold.
    [Fact]
    public void EverySignificand()
    {
        CheckSignificands(x => MathF.Sqrt(x));
        CheckSignificands(x => 1 / MathF.Sqrt(x));
        CheckSignificands(x => 1 / x);
        CheckSignificands(x => x / 1.9999999f);
    }

    [Fact]
    public void LongsRoundTwiceThroughDouble() => Agree(i => Reals((float)(double)((1L << 60) + (1L << 36) + i - 9)));

    private static T Apply<T>(int i, T[] x)
        where T : IFloatingPointIeee754<T> => (i % 9) switch
        {
            0 => x[i] / x[i + 1],
            1 => x[i] % x[i + 1],
            2 => T.Sqrt(x[i]),
            3 => T.One / T.Sqrt(x[i]),
            4 => T.One / T.Sqrt(x[i] + T.One),
            5 => x[i] / T.CreateChecked(-255),
            6 => DivideRepeatedly(x[i], x[i + 1], 1 + (i % 2)),
            7 => T.One / x[i],
            _ => T.FusedMultiplyAdd(x[i], x[i + 1], x[i + 2]),
        };

    private static void CheckSignificands([GpuKernel] Func<float, float> function)
    {
        const int One = 127 << 23;
        float[] results = new float[1 << 24];
        TestDevice.For(0, results.Length, i => results[i] = function(BitConverter.Int32BitsToSingle(One + i)));
        Assert.DoesNotContain(
            Enumerable.Range(0, results.Length), i => results[i] != function(BitConverter.Int32BitsToSingle(One + i)));
    }

    // The divisor's reciprocal is computed before the loop.
    private static T DivideRepeatedly<T>(T dividend, T divisor, int count)
        where T : IFloatingPointIeee754<T>
    {
        for (int k = 0; k < count; k++) dividend /= divisor;
        return dividend;
    }

    private static void Check<T>()
        where T : unmanaged, IFloatingPointIeee754<T>
    {
        var random = new Random(5);
        T[] x = new T[Count + 2], results = new T[Count];
        random.NextBytes(MemoryMarshal.AsBytes(x.AsSpan()));
        for (int i = 0; i < Count / 2; i++)
        {
            x[i] = T.CreateChecked(Math.ScaleB(random.NextDouble() - 0.5, random.Next(-12, 12)));
        }
        TestDevice.For(0, Count, i => results[i] = Apply(i, x));

        bool keepsSubnormals = new DeviceFunctions(TestDevice).KeepsSubnormals<T>();
        Assert.All(results, (result, i) =>
        {
            T expected = Apply(i, x);
            if (keepsSubnormals || !x[i..(i + 3)].Append(expected).Any(T.IsSubnormal))
            {
                Assert.Equal(Bits(double.CreateChecked(expected)), Bits(double.CreateChecked(result)));
            }
        });
    }
}
