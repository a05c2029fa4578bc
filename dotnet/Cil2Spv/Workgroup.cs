using Cil2Spv.Cpu;

namespace Cil2Spv;

/// <summary>
/// The work items that run together and can share memory. A kernel that uses this class sets
/// <see cref="GpuKernelAttribute.GroupSize"/>, and is launched in whole groups.
/// </summary>
public static class Workgroup
{
    /// <summary>The number of this group in the launch, from 0. It counts along X first, then Y, then Z.</summary>
    public static int Index => GroupMember.Current.GroupIndex;

    /// <summary>How many work items a group has.</summary>
    public static int Size => GroupMember.Current.GroupSize;

    /// <summary>The number of this work item in its group, from 0. It counts along X first, then Y, then Z.</summary>
    public static int LocalIndex => GroupMember.Current.LocalIndex;

    /// <summary>The place in the group along the last index.</summary>
    public static int LocalX => GroupMember.Current.LocalX;

    /// <summary>The place in the group along the index before the last, or 0 if there is none.</summary>
    public static int LocalY => GroupMember.Current.LocalY;

    /// <summary>The place in the group along the first of three indices, or 0 if there are fewer.</summary>
    public static int LocalZ => GroupMember.Current.LocalZ;

    /// <summary>
    /// Zeroed memory that the whole group sees. Each call gives its own, and stands outside loops and conditions.
    /// </summary>
    /// <typeparam name="T">The type of the elements.</typeparam>
    /// <param name="constantLength">How many elements, known when the kernel is compiled.</param>
    public static Span<T> Shared<T>(int constantLength)
        where T : unmanaged => GroupMember.Current.Share<T>(constantLength);

    /// <summary>
    /// Waits until the whole group is here. What its work items stored before, anywhere, they all see after.
    /// </summary>
    public static void Barrier() => GroupMember.Current.Wait();

    /// <summary>As <see cref="Shared"/>, but it holds anything until it is written.</summary>
    internal static Span<T> SharedUninitialized<T>(int constantLength)
        where T : unmanaged => Shared<T>(constantLength);
}
