using System.Diagnostics.CodeAnalysis;

namespace Cil2Spv.Queries;

/// <summary>
/// Names the queries whose kernels come with the library: ends without steps, over numbers. Nothing calls this. A
/// user's build takes any kernel of the same method without steps to be among them, so none here may have a step.
/// </summary>
internal static class BuiltIn
{
    public static void NameQueries()
    {
        NameEnds<int>();
        NameEnds<long>();
        NameEnds<float>();
        NameEnds<double>();
        _ = Array.Empty<int>().AsGpu().Average();
        _ = Array.Empty<long>().AsGpu().Average();
        _ = Array.Empty<float>().AsGpu().Average();
        _ = Array.Empty<double>().AsGpu().Average();
    }

    private static void NameEnds<[DynamicallyAccessedMembers(Addition.Operators)] T>()
        where T : unmanaged
    {
        GpuQuery<T> query = Array.Empty<T>().AsGpu();
        _ = (query.Sum(), query.Min(), query.Max(), query.Count(), query.ToArray());
    }
}
