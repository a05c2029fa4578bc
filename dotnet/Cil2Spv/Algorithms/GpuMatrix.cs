using System.Numerics;
using Cil2Spv.Algorithms;

namespace Cil2Spv;

/// <summary>Operations on matrices that lie in buffers row by row.</summary>
public static class GpuMatrix
{
    /// <summary>
    /// Queues the product of <paramref name="a"/>, with <paramref name="m"/> rows and <paramref name="k"/> columns, and
    /// <paramref name="b"/>, with <paramref name="k"/> rows and <paramref name="n"/> columns. It replaces the first
    /// elements of <paramref name="c"/>, which may overlap the factors. Integers wrap around. Floating-point products
    /// may be fused with their additions and added in another order than a loop's, but the same way on each run.
    /// </summary>
    /// <exception cref="ArgumentException">A buffer is too short, or the buffers are on different devices.</exception>
    /// <exception cref="ArgumentOutOfRangeException">A size is negative.</exception>
    public static void Multiply<T>(GpuBuffer<T> a, GpuBuffer<T> b, GpuBuffer<T> c, int m, int k, int n)
        where T : unmanaged, INumberBase<T>
    {
        Buffers.CheckUsable(c);
        ArgumentOutOfRangeException.ThrowIfNegative(m);
        ArgumentOutOfRangeException.ThrowIfNegative(k);
        ArgumentOutOfRangeException.ThrowIfNegative(n);
        GpuDevice device = c.Device;
        var product = new Product<T>(
            Buffers.TakeFirst(a, (long)m * k, device),
            Buffers.TakeFirst(b, (long)k * n, device),
            Buffers.TakeFirst(c, (long)m * n, device),
            m,
            k,
            n);
        if (m == 0 || k == 0 || n == 0)
        {
            product.C.Fill(T.Zero);
        }
        else if (Buffers.Overlap(product.A, product.C) || Buffers.Overlap(product.B, product.C))
        {
            using GpuBuffer<T> apart = device.AllocateUninitialized<T>(product.C.Count);
            MatrixProduct.Run(product with { C = apart });
            apart.CopyTo(c);
        }
        else
        {
            MatrixProduct.Run(product);
        }
    }
}
