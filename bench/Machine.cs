using ILGPU.Runtime;

namespace Bench;

/// <summary>The devices that are compared.</summary>
sealed class Machine(bool emulateCuda) : IDisposable
{
    readonly Peer? peer = emulateCuda ? Peer.OpenEmulator() : Peer.OpenCuda();

    public GpuDevice Ours { get; } = Gpu.Default;

    /// <summary>Null without CUDA; rows then compare with Parallel.For.</summary>
    public Accelerator? Ilgpu => peer?.Accelerator;

    public bool HasCuda => Ilgpu?.AcceleratorType == AcceleratorType.Cuda;

    /// <summary>Without CUDA the device may be a software driver, so sizes are small.</summary>
    public int Size(int full, int small) => HasCuda ? full : small;

    public override string ToString() =>
        $"cil2spv on {Ours.Name}; ILGPU on {Ilgpu?.Name ?? "nothing (no CUDA)"}; " +
        $"{Environment.ProcessorCount} cores; .NET {Environment.Version}";

    public void Dispose() => peer?.Dispose();
}
