using System.Runtime.CompilerServices;
using Cil2Spv.Algorithms;

namespace Cil2Spv.Queries;

/// <summary>Adds decimals on the host, one after the other, where their sums may round.</summary>
internal static class DecimalSums
{
    [OnlyFor(TypeArguments.Decimals)]
    public static T SumInOrder<T>(GpuQuery<T> query) =>
        Unsafe.BitCast<decimal, T>(Unsafe.As<decimal[]>(query.ToArray()).Sum());

    [OnlyFor(TypeArguments.Decimals)]
    public static T[] SumInOrder<T>(GpuQuery<Keyed<T>> query, int keyCount)
    {
        decimal[] sums = new decimal[keyCount];
        foreach ((int key, T value) in query.ToArray())
        {
            sums[key] += Unsafe.BitCast<T, decimal>(value);
        }

        return Unsafe.As<T[]>(sums);
    }
}
