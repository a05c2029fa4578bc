// One batch of the Monte Carlo job, as a grain. Orleans picks a silo for it, and it runs on that silo's GPU.
using Cil2Spv;
using Orleans.Placement;

namespace OrleansSample;

public interface IBatch : IGrainWithIntegerKey
{
    Task<(double Sum, string Silo)> Simulate();
}

[RandomPlacement]
public sealed class Batch(ILocalSiloDetails silo) : Grain, IBatch
{
    public const int Paths = 500;

    public async Task<(double Sum, string Silo)> Simulate()
    {
        long index = this.GetPrimaryKeyLong();
        return (await Task.Run(() => SumPayoffs(Gpu.Default, index)), silo.Name);
    }

    // A batch has no state, and its index decides its paths, so running it again elsewhere is harmless.
    public static double SumPayoffs(GpuDevice device, long index) =>
        AsianOption.Example.SumPayoffs(device, index * Paths, Paths);
}
