namespace Cil2Spv.Memory;

/// <summary>What a buffer's memory knows of the <see cref="GpuDevice"/> that holds it.</summary>
internal interface IBufferOwner
{
    string Name { get; }

    bool IsVulkan { get; }
}
