using System.Reflection;

namespace Cil2Spv.Language.Tests;

/// <summary>What the tests of groups, subgroups and atomics share.</summary>
static class Cooperation
{
    public static GpuDevice On(bool cpu) => cpu ? Gpu.Cpu : TestDevice;

    public static int[] Count(int length) => [.. Enumerable.Range(0, length)];

    /// <summary>Gives each work item the value of the next one in its group.</summary>
    public static int Rotate(Span<int> ring, int value)
    {
        ring[Workgroup.LocalIndex] = value;
        Workgroup.Barrier();
        value = ring[(Workgroup.LocalIndex + 1) % ring.Length];
        Workgroup.Barrier();
        return value;
    }
}

/// <summary>Runs a theory on the Vulkan device and on the CPU, for <see cref="Cooperation.On"/>.</summary>
sealed class OnBothAttribute : Xunit.Sdk.DataAttribute
{
    public override IEnumerable<object[]> GetData(MethodInfo testMethod) => [[false], [true]];
}
