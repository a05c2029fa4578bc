using ILGPU;
using ILGPU.Runtime.Cuda;

namespace Bench;

/// <summary>Finds the group size at which a rival's kernel is fastest.</summary>
static class Groups
{
    static readonly Index2D[] Lines = [new(32, 1), new(64, 1), new(128, 1), new(256, 1), new(512, 1), new(1024, 1)];
    static readonly Index2D[] Tiles = [new(8, 8), new(16, 16), new(32, 4), new(32, 8), new(32, 32), new(64, 4)];

    public static Index2D[] For(int height) => height == 1 ? Lines : [.. Lines, .. Tiles];

    /// <summary>How many groups it takes on each axis.</summary>
    public static Index3D Cover(Index3D extent, Index2D group) =>
        new((extent.X + group.X - 1) / group.X, (extent.Y + group.Y - 1) / group.Y, extent.Z);

    public static (double Time, Index2D Group) TimeBest(
        IEnumerable<Index2D> groups, Action<Index2D> launch, Action wait, double seconds)
    {
        Index2D best = groups.MinBy(Try);
        return (Clock.Kernel(() => launch(best), wait, seconds), best);

        double Try(Index2D group)
        {
            try { return Clock.Kernel(() => launch(group), wait, seconds / 10); }
            catch (CudaException) { return double.PositiveInfinity; } // too many registers for a group this large
        }
    }
}
