namespace Cil2Spv.Device;

/// <summary>What device code may know of the work item that runs it. The compiler answers each member.</summary>
internal static unsafe class WorkItem
{
    /// <summary>The last index.</summary>
    public static long X => throw new NotSupportedException();

    /// <summary>The index before the last, or 0 if there is none.</summary>
    public static long Y => throw new NotSupportedException();

    public static long Z => throw new NotSupportedException();

    /// <summary>The c2s_output of the device.</summary>
    public static uint* Output => throw new NotSupportedException();

    /// <summary>Grows with each dispatch.</summary>
    public static long Dispatch => throw new NotSupportedException();
}
