namespace Cil2Spv;

// These are System.Linq's overloads, so that a selector of bytes or shorts is summed as int here too.
public sealed partial class GpuQuery<T>
{
    /// <summary>The sum of what <paramref name="selector"/> makes of the elements, without nulls.</summary>
    public int Sum([GpuKernel] Func<T, int> selector) => Select(selector).Sum();

    /// <inheritdoc cref="Sum(Func{T, int})"/>
    public long Sum([GpuKernel] Func<T, long> selector) => Select(selector).Sum();

    /// <inheritdoc cref="Sum(Func{T, int})"/>
    public float Sum([GpuKernel] Func<T, float> selector) => Select(selector).Sum();

    /// <inheritdoc cref="Sum(Func{T, int})"/>
    public double Sum([GpuKernel] Func<T, double> selector) => Select(selector).Sum();

    /// <inheritdoc cref="Sum(Func{T, int})"/>
    public decimal Sum([GpuKernel] Func<T, decimal> selector) => Select(selector).Sum();

    /// <inheritdoc cref="Sum(Func{T, int})"/>
    public int? Sum([GpuKernel] Func<T, int?> selector) => Select(selector).Sum();

    /// <inheritdoc cref="Sum(Func{T, int})"/>
    public long? Sum([GpuKernel] Func<T, long?> selector) => Select(selector).Sum();

    /// <inheritdoc cref="Sum(Func{T, int})"/>
    public float? Sum([GpuKernel] Func<T, float?> selector) => Select(selector).Sum();

    /// <inheritdoc cref="Sum(Func{T, int})"/>
    public double? Sum([GpuKernel] Func<T, double?> selector) => Select(selector).Sum();

    /// <inheritdoc cref="Sum(Func{T, int})"/>
    public decimal? Sum([GpuKernel] Func<T, decimal?> selector) => Select(selector).Sum();

    /// <summary>The mean of what <paramref name="selector"/> makes of the elements, without nulls.</summary>
    public double Average([GpuKernel] Func<T, int> selector) => Select(selector).Average();

    /// <inheritdoc cref="Average(Func{T, int})"/>
    public double Average([GpuKernel] Func<T, long> selector) => Select(selector).Average();

    /// <inheritdoc cref="Average(Func{T, int})"/>
    public float Average([GpuKernel] Func<T, float> selector) => Select(selector).Average();

    /// <inheritdoc cref="Average(Func{T, int})"/>
    public double Average([GpuKernel] Func<T, double> selector) => Select(selector).Average();

    /// <inheritdoc cref="Average(Func{T, int})"/>
    public decimal Average([GpuKernel] Func<T, decimal> selector) => Select(selector).Average();

    /// <inheritdoc cref="Average(Func{T, int})"/>
    public double? Average([GpuKernel] Func<T, int?> selector) => Select(selector).Average();

    /// <inheritdoc cref="Average(Func{T, int})"/>
    public double? Average([GpuKernel] Func<T, long?> selector) => Select(selector).Average();

    /// <inheritdoc cref="Average(Func{T, int})"/>
    public float? Average([GpuKernel] Func<T, float?> selector) => Select(selector).Average();

    /// <inheritdoc cref="Average(Func{T, int})"/>
    public double? Average([GpuKernel] Func<T, double?> selector) => Select(selector).Average();

    /// <inheritdoc cref="Average(Func{T, int})"/>
    public decimal? Average([GpuKernel] Func<T, decimal?> selector) => Select(selector).Average();
}
