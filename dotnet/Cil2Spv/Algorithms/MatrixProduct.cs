using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;

namespace Cil2Spv.Algorithms;

/// <summary>
/// C = A B, where A has M rows and K columns and B has N columns. A launch may cut K into layers of
/// <see cref="LayerDepth"/>; C then holds one matrix for each.
/// </summary>
internal readonly record struct Product<T>(GpuBuffer<T> A, GpuBuffer<T> B, GpuBuffer<T> C, int M, int K, int N)
    where T : unmanaged
{
    public int LayerDepth { get; init; } = K;

    public Product<TOther> As<TOther>()
        where TOther : unmanaged => new(A.As<TOther>(), B.As<TOther>(), C.As<TOther>(), M, K, N);
}

/// <summary>Chooses how a product of matrices that are not empty is computed. The choice depends on its shape.</summary>
internal static class MatrixProduct
{
    // About what fills a large GPU.
    private const int FewestLargeTiles = 64, EnoughLargeTiles = 384, EnoughSmallTiles = 512;

    // Thinner layers are not worth a second launch, and some drivers cut short the loop over a thicker one.
    private const int ThinnestLayer = 256, ThickestLayer = 1 << 15;

    public static void Run<T>(Product<T> product)
        where T : unmanaged, INumberBase<T>
    {
        if (!product.C.Device.IsVulkan)
        {
            RunOnHost(product);
        }
        else if (Primitive<T>.Kind == PrimitiveKind.None)
        {
            RunOnStructs(product);
        }
        else
        {
            RunOnPrimitives(product.As<byte>(), Unsafe.SizeOf<T>(), Primitive<T>.Kind);
        }
    }

    [GpuKernel(Rank = 3)]
    internal static void MultiplyElements<T>(int layer, int row, int column, Product<T> product)
        where T : unmanaged, INumberBase<T>
    {
        int start = layer * product.LayerDepth, end = start + Math.Min(product.LayerDepth, product.K - start);
        T sum = T.Zero;
        for (long depth = start; depth < end; depth++)
        {
            sum += product.A[(long)row * product.K + depth] * product.B[depth * product.N + column];
        }

        product.C[((long)layer * product.M + row) * product.N + column] = sum;
    }

    [GpuKernel]
    internal static void AddLayers<T>(long index, GpuBuffer<T> layers, GpuBuffer<T> sums)
        where T : unmanaged, INumberBase<T>
    {
        T sum = T.Zero;
        for (long place = index; place < layers.LongLength; place += sums.LongLength)
        {
            sum += layers[place];
        }

        sums[index] = sum;
    }

    [StructsOnly]
    private static void RunOnStructs<T>(Product<T> product)
        where T : unmanaged, INumberBase<T> => RunByElements(product);

    private static void RunOnPrimitives(Product<byte> product, int width, PrimitiveKind kind)
    {
        switch (width)
        {
            case 1: RunByElements(product); break;
            case 2: RunByElements(product.As<ushort>()); break;
            case 4 when kind == PrimitiveKind.Float: RunByTiles(product.As<float>()); break;
            case 4: RunByTiles(product.As<uint>()); break;
            case 8 when kind == PrimitiveKind.Float: RunByTiles(product.As<double>()); break;
            default: RunByTiles(product.As<ulong>()); break;
        }
    }

    // One layer where it can be, so that types such as decimal and Half round as in a loop.
    private static void RunByElements<T>(Product<T> product)
        where T : unmanaged, INumberBase<T> =>
        RunInLayers(product, wanted: 1, static (layers, layered) =>
            layered.C.Device.MultiplyElements((int)layers, layered.M, layered.N, layered));

    private static void RunByTiles<T>(Product<T> product)
        where T : unmanaged, INumberBase<T>
    {
        long large = MatrixTiles.Count<T, LargeTile>(product), small = MatrixTiles.Count<T, SmallTile>(product);

        // A large tile covers four small ones, and is not worth it if half of it is empty.
        if (large >= FewestLargeTiles && small > 2 * large)
        {
            RunInLayers(product, EnoughLargeTiles / large, (layers, layered) =>
                layered.C.Device.MultiplyLargeTiles(layers * large * MatrixTiles.Threads, layered));
        }
        else
        {
            RunInLayers(product, EnoughSmallTiles / small, (layers, layered) =>
                layered.C.Device.MultiplySmallTiles(layers * small * MatrixTiles.Threads, layered));
        }
    }

    private static void RunInLayers<T>(Product<T> product, long wanted, Action<long, Product<T>> launch)
        where T : unmanaged, INumberBase<T>
    {
        GpuDevice device = product.C.Device;
        long depth = Math.Clamp(Buffers.CountParts(product.K, Math.Max(wanted, 1)), ThinnestLayer, ThickestLayer);
        long layers = Buffers.CountParts(product.K, depth);
        if (layers == 1)
        {
            launch(layers, product);
            return;
        }

        using GpuBuffer<T> parts = device.AllocateUninitialized<T>(layers * product.C.Count);
        launch(layers, product with { C = parts, LayerDepth = (int)depth });
        device.AddLayers(product.C.Count, parts, product.C);
    }

    private static void RunOnHost<T>(Product<T> product)
        where T : unmanaged, INumberBase<T>
    {
        const long FewProducts = 1 << 16;
        bool isSerial = product.C.Device == Gpu.SingleCpu || product.C.Count < FewProducts / product.K;
        try
        {
            Parallel.For(0, product.M, new() { MaxDegreeOfParallelism = isSerial ? 1 : -1 }, row => MultiplyRow(product, row));
        }
        catch (AggregateException error)
        {
            ExceptionDispatchInfo.Throw(error.InnerExceptions[0]);
        }
    }

    private static void MultiplyRow<T>(Product<T> product, long row)
        where T : unmanaged, INumberBase<T>
    {
        Span<T> sums = product.C.Slice(row * product.N, product.N).AsSpan();
        sums.Fill(T.Zero);
        for (long depth = 0; depth < product.K; depth++)
        {
            T factor = product.A[row * product.K + depth];
            ReadOnlySpan<T> line = MemoryMarshal.CreateSpan(ref product.B[depth * product.N], product.N);
            int column = 0;
            for (; Vector<T>.IsSupported && column <= sums.Length - Vector<T>.Count; column += Vector<T>.Count)
            {
                (new Vector<T>(sums[column..]) + factor * new Vector<T>(line[column..])).CopyTo(sums[column..]);
            }

            for (; column < sums.Length; column++)
            {
                sums[column] += factor * line[column];
            }
        }
    }
}
