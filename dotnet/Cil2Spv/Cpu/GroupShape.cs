using Cil2Spv.Kernels;
using Cil2Spv.Launching;
using Cil2Spv.Modules;

namespace Cil2Spv.Cpu;

/// <summary>The size of a kernel's groups, by axis.</summary>
internal sealed record GroupShape(int X, int Y, int Z)
{
    public int Size => X * Y * Z;

    /// <summary>Null if the launch does not use <see cref="Workgroup"/>.</summary>
    public static unsafe GroupShape? Of(in Grid grid, KernelMethod kernel, KernelPlan? plan)
    {
        if (plan is null)
        {
            // Without a module, a kernel that sets a size may or may not need it.
            GroupShape? declared = DeclaredBy(kernel);
            return declared?.Divides(grid) == true ? declared : null;
        }

        int* size = plan.Interface->GeneralVariant->ItemsPerGroup;
        GroupShape? shape = plan.Interface->UsesGroups ? new(size[0], size[1], size[2]) : null;
        return shape?.Divides(grid) != false
            ? shape
            : throw new ArgumentException(
                $"Kernel {kernel.Name} runs in whole groups, and "
                    + $"{KernelFaults.DescribeItem(grid.Rank, grid.CountZ, grid.CountY, grid.CountX)} is no multiple "
                    + $"of its group size {KernelFaults.DescribeItem(grid.Rank, shape.Z, shape.Y, shape.X)}.");
    }

    /// <summary>How many groups of the whole launch come before this device's share.</summary>
    public long CountGroupsBefore(in Launch launch) =>
        launch.ShareCount == 0 ? 0 : launch.Grid.OuterSlice(0, launch.ShareStart).ItemCount / Size;

    /// <summary>The number in the grid of a group's work item.</summary>
    public long Locate(in Grid grid, long group, int local)
    {
        (long row, long x) = Math.DivRem(group, grid.CountX / X);
        (long z, long y) = Math.DivRem(row, grid.CountY / Y);
        return ((z * Z + local / X / Y) * grid.CountY + y * Y + local / X % Y) * grid.CountX + x * X + local % X;
    }

    private static GroupShape? DeclaredBy(KernelMethod kernel) =>
        kernel.DeclaredGroupSize is [_, ..] size && size.Min() > 0
            ? new GroupShape(size[^1], size.Length > 1 ? size[^2] : 1, size.Length > 2 ? size[^3] : 1)
            : null;

    private bool Divides(in Grid grid) => grid.CountX % X == 0 && grid.CountY % Y == 0 && grid.CountZ % Z == 0;
}
