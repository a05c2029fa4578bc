namespace Cil2Spv.Kernels;

/// <summary>
/// Picks the module that serves a launch's delegates, and keeps what its paths lead to. One serves launch after launch.
/// </summary>
internal sealed unsafe class ModuleChoice
{
    private PathValue[] values = new PathValue[16];
    private int valueCount;

    /// <summary>The last one tried.</summary>
    public KernelPlan Plan { get; private set; } = null!;

    public ref PathValue this[int path] => ref values[path];

    /// <summary>If no module serves, <paramref name="unmatched"/> may be the delegate that has none.</summary>
    public bool TryChoose(ModuleSearch search, int rank, Delegate? body, nint* arguments, out Delegate? unmatched)
    {
        unmatched = null;
        for (int tried = 0; tried < search.Plans.Length || search.TryWiden(tried, unmatched); tried++)
        {
            Plan = search.Plans[tried];
            valueCount = Math.Max(valueCount, Plan.Paths.Length);
            if (values.Length < valueCount)
            {
                values = new PathValue[2 * valueCount];
            }

            if (Plan.TryFollow(rank, body, arguments, values, ref unmatched))
            {
                return true;
            }
        }

        return false;
    }

    /// <summary>Lets go of the program's data.</summary>
    public void Clear()
    {
        Array.Clear(values, 0, valueCount);
        valueCount = 0;
    }
}
