using System.Numerics;
using System.Runtime.CompilerServices;

namespace Cil2Spv.Algorithms;

/// <summary>
/// Prefix sums of any type. Primitive types go to <see cref="TiledScan"/>, and structs in runs, one for each work item.
/// That keeps the operands in their order, and each kernel holds the addition, which may be long, only once.
/// </summary>
internal static class Scan
{
    private const int RunLength = 32;

    public static void Run<T>(GpuBuffer<T> values, bool inclusive)
        where T : unmanaged, IAdditionOperators<T, T, T>, IAdditiveIdentity<T, T>
    {
        if (!values.Device.IsVulkan)
        {
            ScanRange(values, 0, values.Count, T.AdditiveIdentity, inclusive);
        }
        else if (typeof(T) == typeof(decimal) && !DecimalBounds.AreExact(values.As<decimal>()))
        {
            using GpuBuffer<T> copy = Gpu.SingleCpu.Allocate<T>(values.Count);
            values.CopyTo(copy);
            ScanRange(copy, 0, copy.Count, T.AdditiveIdentity, inclusive);
            copy.CopyTo(values);
        }
        else if (Primitive<T>.Kind == PrimitiveKind.None)
        {
            RunOnStructs(values, inclusive);
        }
        else
        {
            RunOnPrimitives(values.As<byte>(), Unsafe.SizeOf<T>(), Primitive<T>.Kind, inclusive);
        }
    }

    public static void Advance<T>(ref T running, ref T element, bool inclusive)
        where T : IAdditionOperators<T, T, T>
    {
        T next = running + element;
        element = inclusive ? next : running;
        running = next;
    }

    [GpuKernel]
    internal static void SumRuns<T>(long run, GpuBuffer<T> values, GpuBuffer<T> sums)
        where T : unmanaged, IAdditionOperators<T, T, T>, IAdditiveIdentity<T, T>
    {
        T sum = T.AdditiveIdentity;
        for (long index = run * RunLength; index < (run + 1) * RunLength; index++)
        {
            sum += values[index];
        }

        sums[run] = sum;
    }

    [GpuKernel]
    internal static void ScanRuns<T>(long run, GpuBuffer<T> values, GpuBuffer<T> totals, bool inclusive)
        where T : unmanaged, IAdditionOperators<T, T, T>, IAdditiveIdentity<T, T>
    {
        long start = run * RunLength, end = Math.Min(start + RunLength, values.LongLength);
        ScanRange(values, start, end, run == 0 ? T.AdditiveIdentity : totals[run - 1], inclusive);
    }

    private static void ScanRange<T>(GpuBuffer<T> values, long start, long end, T running, bool inclusive)
        where T : unmanaged, IAdditionOperators<T, T, T>
    {
        for (long index = start; index < end; index++)
        {
            // Nothing uses the sum that would follow, and it might overflow.
            if (!inclusive && index == end - 1)
            {
                values[index] = running;
            }
            else
            {
                Advance(ref running, ref values[index], inclusive);
            }
        }
    }

    private static void RunOnPrimitives(GpuBuffer<byte> bytes, int width, PrimitiveKind kind, bool inclusive)
    {
        switch (width)
        {
            case 1: TiledScan.Run(bytes, inclusive); break;
            case 2: TiledScan.Run(bytes.As<ushort>(), inclusive); break;
            case 4 when kind == PrimitiveKind.Float: TiledScan.Run(bytes.As<float>(), inclusive); break;
            case 4: TiledScan.Run(bytes.As<uint>(), inclusive); break;
            case 8 when kind == PrimitiveKind.Float: TiledScan.Run(bytes.As<double>(), inclusive); break;
            default: TiledScan.Run(bytes.As<ulong>(), inclusive); break;
        }
    }

    [OnlyFor(TypeArguments.Structs)]
    private static void RunOnStructs<T>(GpuBuffer<T> values, bool inclusive)
        where T : unmanaged, IAdditionOperators<T, T, T>, IAdditiveIdentity<T, T>
    {
        if (values.Count == 0)
        {
            return;
        }

        // Nothing needs the sum of the last run. One whose addition throws stays zero.
        GpuDevice device = values.Device;
        using GpuBuffer<T> totals = device.Allocate<T>((values.Count - 1) / RunLength);
        device.SumRuns(totals.Count, values, totals);
        RunOnStructs(totals, inclusive: true);
        device.ScanRuns(totals.Count + 1, values, totals, inclusive);
    }
}
