namespace Cil2Spv;

/// <summary>
/// Marks device code. On a static method it makes a kernel and its launcher; on a lambda it sets options; on a delegate
/// parameter it makes device code of each lambda or method group that is passed there.
/// </summary>
[AttributeUsage(AttributeTargets.Method | AttributeTargets.Parameter, Inherited = false)]
public sealed class GpuKernelAttribute : Attribute
{
    /// <summary>
    /// How many leading parameters, 1 to 3, are the work item's index. The last of them varies fastest.
    /// </summary>
    public int Rank { get; set; } = 1;

    /// <summary>The size of a workgroup, in the order of the indices. By default the compiler chooses.</summary>
    public int[]? GroupSize { get; set; }

    /// <summary>Allows fused and reordered arithmetic and the hardware's approximate functions.</summary>
    public bool FastMath { get; set; }

    /// <summary>Leaves out the bounds checks.</summary>
    public bool Unchecked { get; set; }
}
