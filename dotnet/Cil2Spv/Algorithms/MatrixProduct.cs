using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;

namespace Cil2Spv.Algorithms;

/// <summary>
/// C = A B, where A has M rows and K columns and B has N columns. A launch may share K out among
/// <see cref="Layers"/>; C then holds one matrix for each.
/// </summary>
internal readonly record struct Product<T>(GpuBuffer<T> A, GpuBuffer<T> B, GpuBuffer<T> C, int M, int K, int N)
    where T : unmanaged
{
    public int Layers { get; init; } = 1;

    public Product<TOther> As<TOther>()
        where TOther : unmanaged => new(A.As<TOther>(), B.As<TOther>(), C.As<TOther>(), M, K, N);
}

/// <summary>
/// Chooses how a product of matrices that are not empty is computed. The choice depends on its shape.
/// </summary>
internal static class MatrixProduct
{
    // About what fills a large GPU.
    private const int FewestLargeTiles = 64, EnoughLargeTiles = 384, EnoughSmallTiles = 512, EnoughItems = 1 << 18;

    // With so few rows or columns, most of a tile would be empty.
    private const int Thin = 4;

    // Thinner layers are not worth a second launch, and some drivers cut short the loop over a thicker one.
    private const int ThinnestTiledLayer = 256, ThinnestLayer = 32, ThickestLayer = 1 << 15;
    private const int LayersAddedAtOnce = 64;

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

    /// <summary>Neighbouring work items read along the rows of B, or along those of A where B's are short.</summary>
    [GpuKernel]
    internal static void MultiplyElements<T>(long index, Product<T> product)
        where T : unmanaged, INumberBase<T>
    {
        long elements = (long)product.M * product.N;
        (long slow, long fast) = Buffers.DivRem(index, product.N <= Thin ? product.Layers : elements);
        (long element, long layer) = product.N <= Thin ? (slow, fast) : (fast, slow);
        (long row, long column) = Buffers.DivRem(element, product.N);
        T sum = T.Zero;
        for (long depth = layer; depth < product.K; depth += product.Layers)
        {
            sum += product.A[row * product.K + depth] * product.B[depth * product.N + column];
        }

        product.C[layer * elements + element] = sum;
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

    // In one layer where it can be, so that types such as decimal and Half round as in a loop.
    [OnlyFor(TypeArguments.Structs)]
    private static void RunOnStructs<T>(Product<T> product)
        where T : unmanaged, INumberBase<T> => RunByElements(product, thinnest: ThickestLayer);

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

    private static void RunByElements<T>(Product<T> product, int thinnest = ThinnestLayer)
        where T : unmanaged, INumberBase<T> =>
        RunInLayers(product, EnoughItems / product.C.Count, thinnest, static layered =>
            layered.C.Device.MultiplyElements(layered.C.Count, layered));

    private static void RunByTiles<T>(Product<T> product)
        where T : unmanaged, INumberBase<T>
    {
        long large = MatrixTiles.Count<T, LargeTile>(product), small = MatrixTiles.Count<T, SmallTile>(product);
        if (Math.Min(product.M, product.N) <= Thin)
        {
            RunByElements(product);
        }
        else if (large >= FewestLargeTiles && small > 2 * large)
        {
            // A large tile covers four small ones, and is not worth it if half of it is empty.
            RunInLayers(product, EnoughLargeTiles / large, ThinnestTiledLayer, layered =>
                layered.C.Device.MultiplyLargeTiles(layered.Layers * large * MatrixTiles.Threads, layered));
        }
        else
        {
            RunInLayers(product, EnoughSmallTiles / small, ThinnestTiledLayer, layered =>
                layered.C.Device.MultiplySmallTiles(layered.Layers * small * MatrixTiles.Threads, layered));
        }
    }

    private static void RunInLayers<T>(Product<T> product, long wanted, int thinnest, Action<Product<T>> launch)
        where T : unmanaged, INumberBase<T>
    {
        long layers = Math.Max(Math.Min(wanted, product.K / thinnest), Buffers.CountParts(product.K, ThickestLayer));
        if (layers == 1)
        {
            launch(product);
            return;
        }

        using GpuBuffer<T> parts = product.C.Device.AllocateUninitialized<T>(layers * product.C.Count);
        launch(product with { C = parts, Layers = (int)layers });
        AddUp(parts, product.C);
    }

    private static void AddUp<T>(GpuBuffer<T> layers, GpuBuffer<T> sums)
        where T : unmanaged, INumberBase<T>
    {
        long remaining = Buffers.CountParts(layers.Count / sums.Count, LayersAddedAtOnce);
        if (remaining == 1)
        {
            sums.Device.AddLayers(sums.Count, layers, sums);
            return;
        }

        using GpuBuffer<T> fewer = sums.Device.AllocateUninitialized<T>(remaining * sums.Count);
        sums.Device.AddLayers(fewer.Count, layers, fewer);
        AddUp(fewer, sums);
    }

    private static void RunOnHost<T>(Product<T> product)
        where T : unmanaged, INumberBase<T>
    {
        const long FewProducts = 1 << 16;
        bool isSerial = product.C.Device == Gpu.SingleCpu || product.C.Count < FewProducts / product.K;
        try
        {
            var options = new ParallelOptions { MaxDegreeOfParallelism = isSerial ? 1 : -1 };
            Parallel.For(0, product.M, options, row => MultiplyRow(product, row));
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
