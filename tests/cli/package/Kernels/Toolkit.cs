using System;
using Cil2Spv;

public static class Toolkit
{
    [GpuKernel]
    internal static void Double(int i, Span<int> values) => values[i] *= 2;

    public static void DoubleAll(int[] values) => Gpu.Default.Double(values.Length, values);

    public static void Update<T>(T[] values, [GpuKernel] Func<T, T> function) =>
        Gpu.For(0, values.Length, i => values[i] = Gpu.IsOnDevice ? function(values[i]) : default);
}
