using System.Numerics;
using System.Runtime.CompilerServices;
using Cil2Spv.Device;

namespace Cil2Spv.Algorithms;

/// <summary>
/// The part of a product that one group computes. A work item computes blocks of four by four elements.
/// </summary>
internal interface ITileShape
{
    static abstract int Rows { get; }

    /// <summary>How many blocks a work item has in each direction.</summary>
    static abstract int Blocks { get; }

    /// <summary>How much of each row of A one step takes.</summary>
    static abstract int StepBytes { get; }
}

internal readonly struct LargeTile : ITileShape
{
    public static int Rows => 128;

    public static int Blocks => 2;

    public static int StepBytes => 32;
}

internal readonly struct SmallTile : ITileShape
{
    public static int Rows => 32;

    public static int Blocks => 1;

    public static int StepBytes => 64;
}

/// <summary>
/// The tiled matrix product. In each step a group copies strips of A and B into shared memory, and each work item adds
/// their products to sums in its registers. The next strips are loaded meanwhile, and go into a second stage.
/// </summary>
internal static class MatrixTiles
{
    public const int Threads = 128;

    private const int Block = 4, Columns = 64;

    public static long Count<T, TShape>(Product<T> product)
        where T : unmanaged
        where TShape : ITileShape =>
        Buffers.CountParts(product.M, TShape.Rows) * Buffers.CountParts(product.N, Columns);

    [GpuKernel(GroupSize = [Threads], Unchecked = true)]
    internal static void MultiplyLargeTiles<T>(long index, Product<T> product)
        where T : unmanaged, INumberBase<T> => Multiplier<T, LargeTile>.Run(product);

    [GpuKernel(GroupSize = [Threads], Unchecked = true)]
    internal static void MultiplySmallTiles<T>(long index, Product<T> product)
        where T : unmanaged, INumberBase<T> => Multiplier<T, SmallTile>.Run(product);

    private static class Multiplier<T, TShape>
        where T : unmanaged, INumberBase<T>
        where TShape : ITileShape
    {
        private static int Step => TShape.StepBytes / Unsafe.SizeOf<T>();

        private static int Side => Block * TShape.Blocks;

        // A's strip is stored transposed. The padding spreads its stores over the banks.
        private static int LeftPitch => TShape.Rows + Block;

        private static int FirstRow => Workgroup.LocalIndex / (Columns / Side) * Block;

        private static int FirstColumn => Workgroup.LocalIndex % (Columns / Side) * Block;

        public static void Run(Product<T> product)
        {
            Span<T> left = Workgroup.SharedUninitialized<T>(2 * Step * LeftPitch);
            Span<T> right = Workgroup.SharedUninitialized<T>(2 * Step * Columns);
            Span<T> nextLeft = stackalloc T[Step * TShape.Rows / Threads];
            Span<T> nextRight = stackalloc T[Step * Columns / Threads];
            Span<T> sums = stackalloc T[Side * Side];

            uint across = (uint)(product.N - 1) / Columns + 1, down = (uint)(product.M - 1) / (uint)TShape.Rows + 1;
            uint group = (uint)Workgroup.Index, layer = group / across / down;
            uint row = group / across % down * (uint)TShape.Rows, column = group % across * Columns;
            (uint thickness, uint thicker) = Math.DivRem((uint)product.K, (uint)product.Layers);
            uint depth = layer * thickness + Math.Min(layer, thicker);
            uint end = depth + thickness + (layer < thicker ? 1u : 0);

            Load(product, row, column, depth, end, nextLeft, nextRight);
            for (int stage = 0; depth < end; stage ^= 1)
            {
                Span<T> leftStrip = left[(stage * Step * LeftPitch)..], rightStrip = right[(stage * Step * Columns)..];
                Stage(nextLeft, nextRight, (int)(end - depth), leftStrip, rightStrip);
                Workgroup.Barrier();
                depth += (uint)Step;
                Load(product, row, column, depth, end, nextLeft, nextRight);
                for (int line = 0; line < Step; line++)
                {
                    Accumulate(leftStrip[(line * LeftPitch)..], rightStrip[(line * Columns)..], sums);
                }
            }

            Store(product, layer, row + (uint)FirstRow, column + (uint)FirstColumn, sums);
        }

        // A work item's blocks lie far apart, so that neighbours read neighbouring shared memory.
        private static int Spread(int index, int extent) => index / Block * (extent / TShape.Blocks) + index % Block;

        // Beyond an edge it loads the nearest element, so there are no branches.
        private static void Load(
            Product<T> product,
            uint row,
            uint column,
            uint depth,
            uint end,
            Span<T> left,
            Span<T> right)
        {
            uint local = (uint)Workgroup.LocalIndex, step = (uint)Step;
            for (int item = 0; item < left.Length; item++)
            {
                uint line = Math.Min(row + local / step + (uint)(item * Threads / Step), (uint)product.M - 1);
                ref T first = ref product.A[(long)line * (uint)product.K];
                left[item] = Unsafe.Add(ref first, Math.Min(depth + local % step, end - 1));
            }

            ref T top = ref product.B[Math.Min(column + local % Columns, (uint)product.N - 1)];
            for (int item = 0; item < right.Length; item++)
            {
                uint line = Math.Min(depth + local / Columns + (uint)(item * Threads / Columns), end - 1);
                right[item] = Unsafe.Add(ref top, (nuint)line * (uint)product.N);
            }
        }

        // What lies beyond the last depth becomes zero on both sides, since zero times an infinity would not be.
        private static void Stage(Span<T> left, Span<T> right, int remaining, Span<T> leftStrip, Span<T> rightStrip)
        {
            int local = Workgroup.LocalIndex;
            for (int item = 0; item < left.Length; item++)
            {
                leftStrip[local % Step * LeftPitch + local / Step + item * Threads / Step] =
                    local % Step < remaining ? left[item] : T.Zero;
            }

            for (int item = 0; item < right.Length; item++)
            {
                rightStrip[local + item * Threads] =
                    local / Columns + item * Threads / Columns < remaining ? right[item] : T.Zero;
            }
        }

        private static void Accumulate(Span<T> leftLine, Span<T> rightLine, Span<T> sums)
        {
            Span<T> left = stackalloc T[Side], right = stackalloc T[Side];
            for (int index = 0; index < Side; index++)
            {
                left[index] = leftLine[FirstRow + Spread(index, TShape.Rows)];
                right[index] = rightLine[FirstColumn + Spread(index, Columns)];
            }

            for (int row = 0; row < Side; row++)
            {
                for (int column = 0; column < Side; column++)
                {
                    sums[row * Side + column] = MultiplyAdd(left[row], right[column], sums[row * Side + column]);
                }
            }
        }

        private static void Store(Product<T> product, uint layer, uint firstRow, uint firstColumn, Span<T> sums)
        {
            for (int row = 0; row < Side; row++)
            {
                uint line = firstRow + (uint)Spread(row, TShape.Rows);
                ref T first = ref product.C[((long)layer * product.M + line) * product.N + firstColumn];
                int room = line < product.M ? product.N - (int)firstColumn : 0;
                for (int column = 0; column < Side; column++)
                {
                    if (Spread(column, Columns) < room)
                    {
                        Unsafe.Add(ref first, Spread(column, Columns)) = sums[row * Side + column];
                    }
                }
            }
        }

        private static T MultiplyAdd(T left, T right, T addend) =>
            (left, right, addend) switch
            {
                (float a, float b, float c) => (T)(object)Hardware.MultiplyAdd(a, b, c),
                (double a, double b, double c) => (T)(object)Hardware.MultiplyAdd(a, b, c),
                _ => left * right + addend,
            };
    }
}
