using System.Diagnostics.Metrics;
using ILGPU;
using ILGPU.Runtime;

namespace Bench.Rows.Kinds;

/// <summary>
/// A step of heat flow. A float[,,] lives on the host, so our time is the device's, from the meter. Large arrays
/// stream, so it is the sum of several dispatches that run beside the transfers, against one of ILGPU's.
/// </summary>
static class Stencil
{
    [GpuKernel(Rank = 3)]
    public static void Diffuse(int z, int y, int x, int n, float[,,] a, float[,,] b)
    {
        if (x == 0 || y == 0 || z == 0 || x == n - 1 || y == n - 1 || z == n - 1) return;
        b[z, y, x] = 0.4f * a[z, y, x] + 0.1f * (a[z, y, x - 1] + a[z, y, x + 1] + a[z, y - 1, x] + a[z, y + 1, x]
            + a[z - 1, y, x] + a[z + 1, y, x]);
    }

    static void IlgpuDiffuse(int n, ArrayView<float> a, ArrayView<float> b)
    {
        int z = Grid.GlobalIndex.Z, y = Grid.GlobalIndex.Y, x = Grid.GlobalIndex.X, i = (z * n + y) * n + x;
        if (x == 0 || y == 0 || z == 0 || x >= n - 1 || y >= n - 1 || z == n - 1) return;
        b[i] = 0.4f * a[i] + 0.1f * (a[i - 1] + a[i + 1] + a[i - n] + a[i + n] + a[i - n * n] + a[i + n * n]);
    }

    public static Result Compare(Trial trial, int n)
    {
        GpuDevice gpu = trial.Gpu;
        int bytes = n * n * n * sizeof(float);
        Shared<float> input = trial.Share(Data.Noise(n * n * n, 1)), output = trial.Share(new float[n * n * n]);
        float[,,] a = new float[n, n, n], b = new float[n, n, n];
        Buffer.BlockCopy(input.Host, 0, a, 0, bytes);
        Parallel.For(0, n * n * n, i => Diffuse(i / (n * n), i / n % n, i % n, n, a, b));
        Buffer.BlockCopy(b, 0, output.Host, 0, bytes);
        var kernel = trial.Ilgpu.LoadStreamKernel<int, ArrayView<float>, ArrayView<float>>(IlgpuDiffuse);
        Forms forms = new(
            () => gpu.Diffuse(n, n, n, n, a, b),
            () => gpu.For3D(n, n, n, (z, y, x) => Diffuse(z, y, x, n, a, b)),
            () => gpu.For3D(n, n, n, [GpuKernel(Unchecked = true)] (z, y, x) => Diffuse(z, y, x, n, a, b)));
        return trial.Compare(
            new(n, n, n), output, forms, groups => kernel(groups, n, input.Theirs, output.Theirs), Time);

        double Time(Action launch)
        {
            Array.Clear(b);
            double time = Clock.Median(Enumerable.Range(0, 5).Select(_ => DeviceTime(gpu, launch)));
            float[] actual = new float[b.Length];
            Buffer.BlockCopy(b, 0, actual, 0, bytes);
            Data.Verify(actual.AsSpan().SequenceEqual(output.Host), "cil2spv");
            return time;
        }
    }

    static double DeviceTime(GpuDevice gpu, Action launch)
    {
        double total = 0;
        using var listener = new MeterListener();
        listener.InstrumentPublished = (instrument, _) =>
        {
            if (instrument.Name == "cil2spv.device.time") listener.EnableMeasurementEvents(instrument);
        };
        listener.SetMeasurementEventCallback<double>((_, seconds, _, _) => total += seconds);
        listener.Start();
        launch();
        gpu.Synchronize();
        return total;
    }
}
