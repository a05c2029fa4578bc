using System.Numerics;
using ILGPU;
using ILGPU.Runtime;

namespace Bench.Rows;

/// <summary>Prices European calls: a logarithm, a root and three exponentials for each.</summary>
static class BlackScholes
{
    const double Rate = 0.02, Volatility = 0.3;

    public static IEnumerable<Row> Rows(Machine machine)
    {
        int power = machine.Size(24, 14), n = 1 << power;
        GpuDevice gpu = machine.Ours;
        string name = $"Black-Scholes, 2^{power} options";
        yield return new($"{name}, double", () => CompareDoubles(machine.Ilgpu));
        if (machine.HasCuda) yield return new($"{name}, double, LibDevice", CompareWithLibDevice) { Optional = true };
        yield return new($"{name}, float", () => Describe<float>(
            n, 1e-3, Price, (inputs, prices) => gpu.Price(n, inputs[0], inputs[1], inputs[2], prices), IlgpuPrice,
            (inputs, prices) => gpu.PriceFast(n, inputs[0], inputs[1], inputs[2], prices), Nvidia.Work.BlackScholes)
            .Compare(machine));

        Result CompareDoubles(Accelerator? ilgpu) => Describe<double>(n, 1e-6, PriceDouble,
            (inputs, prices) => gpu.PriceDouble(n, inputs[0], inputs[1], inputs[2], prices), IlgpuPrice)
            .Compare(gpu, ilgpu,
                $"ILGPU, LibDevice {(ilgpu?.Context.Properties.LibDevicePath is null ? "off" : "on")}");

        Result CompareWithLibDevice()
        {
            using Peer? peer = Peer.OpenCuda(withMath: false, libDevice: true);
            return CompareDoubles(peer?.Accelerator);
        }
    }

    [GpuKernel]
    public static void PriceDouble(
        int i, ReadOnlySpan<double> spot, ReadOnlySpan<double> strike, ReadOnlySpan<double> years,
            Span<double> prices) =>
        prices[i] = Call(spot[i], strike[i], years[i]);

    [GpuKernel]
    public static void Price(
        int i, ReadOnlySpan<float> spot, ReadOnlySpan<float> strike, ReadOnlySpan<float> years, Span<float> prices) =>
        prices[i] = Call(spot[i], strike[i], years[i]);

    [GpuKernel(FastMath = true)]
    public static void PriceFast(
        int i, ReadOnlySpan<float> spot, ReadOnlySpan<float> strike, ReadOnlySpan<float> years, Span<float> prices) =>
        prices[i] = Call(spot[i], strike[i], years[i]);

    static void IlgpuPrice(ArrayView<double> spot, ArrayView<double> strike, ArrayView<double> years,
        ArrayView<double> prices)
    {
        int i = Grid.GlobalIndex.X;
        prices[i] = Call(spot[i], strike[i], years[i]);
    }

    static void IlgpuPrice(ArrayView<float> spot, ArrayView<float> strike, ArrayView<float> years,
        ArrayView<float> prices)
    {
        int i = Grid.GlobalIndex.X;
        prices[i] = Call(spot[i], strike[i], years[i]);
    }

    // Once for each type, because ILGPU has no generic math.
    static double Call(double spot, double strike, double years)
    {
        double spread = Volatility * Math.Sqrt(years);
        double d1 = (Math.Log(spot / strike) + (Rate + 0.5 * Volatility * Volatility) * years) / spread;
        return spot * Normal(d1) - strike * Math.Exp(-Rate * years) * Normal(d1 - spread);
    }

    static float Call(float spot, float strike, float years)
    {
        float spread = (float)Volatility * MathF.Sqrt(years);
        float d1 = (MathF.Log(spot / strike) + (float)(Rate + 0.5 * Volatility * Volatility) * years) / spread;
        return spot * Normal(d1) - strike * MathF.Exp((float)-Rate * years) * Normal(d1 - spread);
    }

    // The cumulative normal distribution, by Abramowitz and Stegun's formula 26.2.17.
    static double Normal(double x)
    {
        double t = 1 / (1 + 0.2316419 * Math.Abs(x));
        double series =
            t * (0.31938153 + t * (-0.356563782 + t * (1.781477937 + t * (-1.821255978 + t * 1.330274429))));
        double tail = 0.3989422804014327 * Math.Exp(-0.5 * x * x) * series;
        return x > 0 ? 1 - tail : tail;
    }

    static float Normal(float x)
    {
        float t = 1 / (1 + 0.2316419f * MathF.Abs(x));
        float series = t * (0.31938153f + t * (-0.35656378f + t * (1.7814779f + t * (-1.821256f + t * 1.3302745f))));
        float tail = 0.3989423f * MathF.Exp(-0.5f * x * x) * series;
        return x > 0 ? 1 - tail : tail;
    }

    static Workload<T, T> Describe<T>(
        int n,
        double tolerance,
        Action<int, ReadOnlySpan<T>, ReadOnlySpan<T>, ReadOnlySpan<T>, Span<T>> onClr,
        Action<GpuBuffer<T>[], GpuBuffer<T>> ours,
        Action<ArrayView<T>, ArrayView<T>, ArrayView<T>, ArrayView<T>> ilgpu,
        Action<GpuBuffer<T>[], GpuBuffer<T>>? fast = null,
        Nvidia.Work? cuda = null) where T : unmanaged, INumber<T>
    {
        return new()
        {
            Width = n,
            Inputs = [Noise(1, 5, 30), Noise(2, 1, 100), Noise(3, 0.25f, 10)],
            OnClr = (i, inputs, prices) => onClr(i, inputs[0], inputs[1], inputs[2], prices),
            Ours = ours,
            Fast = fast,
            Cuda = cuda,
            LoadIlgpu = accelerator =>
            {
                var kernel = accelerator.LoadStreamKernel(ilgpu);
                return (groups, inputs, prices) => kernel(groups, inputs[0], inputs[1], inputs[2], prices);
            },
            Exact = false,
            Near = (expected, actual) =>
                Data.Near(double.CreateChecked(expected), double.CreateChecked(actual), tolerance),
        };

        T[] Noise(uint seed, float low, float high) =>
            Array.ConvertAll(Data.Noise(n, seed, low, high), T.CreateChecked);
    }
}
