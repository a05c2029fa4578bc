using Cil2Spv;

namespace Differential;

/// <summary>What a comparison with the CLR needs to find out first. The sweep uses it too.</summary>
static class Probe
{
    /// <summary>The exception that the action throws, or null.</summary>
    public static Exception? Catch(Action action)
    {
        try { action(); }
        catch (Exception thrown) { return thrown; }
        return null;
    }

    public static bool KeepsSubnormals(GpuDevice device)
    {
        if (!device.IsVulkan) throw new InvalidOperationException("There is no Vulkan device to test.");
        float[] single = [1e-40f];
        double[] wide = [1e-310];
        device.For(0, 1, i => (single[i], wide[i]) = (single[i] * 3, wide[i] * 3));
        return single[0] != 0 && wide[0] != 0;
    }
}
