using Cil2Spv.HostData;
using Cil2Spv.Launching;
using Cil2Spv.Native;

namespace Cil2Spv.Tests;

/// <summary>The assemblies that a module rests on, and without which it is stale.</summary>
public class DependencyTests
{
    [Fact]
    public unsafe void UnboxingNeedsNoneOfTheProgramsEnums()
    {
        object[] boxes = [DayOfWeek.Friday];
        int[] values = new int[1];
        NativeInterface* module = InterfaceOf(i => values[i] = (int)boxes[i]);
        Assert.Equal(5, values[0]);
        Assert.Equal(1, module->TypeCount);
        Assert.InRange(module->DependencyCount, 0, InterfaceOf(i => values[i] = boxes.Length)->DependencyCount);
    }

    private static unsafe NativeInterface* InterfaceOf([GpuKernel] Action<long> kernel)
    {
        FirstGpu.For(0L, 1L, kernel);
        return BoundLaunch.FindPlan(new Launch(Grid.Between(0L, 1L), kernel))!.Interface;
    }
}
