using System.Numerics;

namespace Cil2Spv.Accuracy;

/// <param name="WorstError">In ULP of the true value.</param>
/// <param name="SameAsClr">The share of results that are the CLR's, bit for bit.</param>
/// <param name="WorstCase">The call that has the worst error.</param>
internal sealed record Measurement(double WorstError, double SameAsClr, string WorstCase)
{
    public bool KeepsPromise => WorstError <= 2 || SameAsClr == 1;
}

/// <summary>Runs the functions on a device, and judges the results.</summary>
internal sealed class DeviceFunctions(GpuDevice device)
{
    public bool KeepsSubnormals<T>()
        where T : unmanaged, IFloatingPointIeee754<T>
    {
        T[] value = [T.Epsilon];
        device.For(0, 1, i => value[i] += value[i]);
        return !T.IsZero(value[0]);
    }

    public Measurement Measure<T>(Function function, int count)
        where T : unmanaged, IBinaryFloatingPointIeee754<T>, IMinMaxValue<T>
    {
        var samples = new Samples<T>(function, count);
        T[] x = samples.X, y = samples.Y, results = new T[x.Length];
        device.For(0, x.Length, i => results[i] = function.Apply(x[i], y[i]));

        bool keepsSubnormals = KeepsSubnormals<T>();
        int[] judged = [.. Enumerable.Range(0, x.Length).Where(i => keepsSubnormals || !samples.TouchesSubnormal(i))];
        (double error, int worst) = judged.AsParallel().Max(i => (samples.Error(i, results[i]), i));
        return new(
            error,
            judged.Average(i => samples.MatchesClr(i, results[i]) ? 1 : 0),
            $"{typeof(T).Name} {function}({x[worst]}, {y[worst]}) = {results[worst]}: {error:F2} ULP");
    }
}
