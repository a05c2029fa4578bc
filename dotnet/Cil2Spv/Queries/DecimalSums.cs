using System.Runtime.CompilerServices;

namespace Cil2Spv.Queries;

/// <summary>Adds decimals on the host, one after the other, where their sums may round.</summary>
internal static class DecimalSums
{
    [DecimalsOnly]
    public static T SumInOrder<T>(GpuQuery<T> query) =>
        Unsafe.BitCast<decimal, T>(Unsafe.As<decimal[]>(query.ToArray()).Sum());

    [DecimalsOnly]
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

/// <summary>Tells the compiler that a generic method is called only for decimals, so others need no kernels.</summary>
[AttributeUsage(AttributeTargets.Method, Inherited = false)]
internal sealed class DecimalsOnlyAttribute : Attribute;
