using System.Diagnostics.CodeAnalysis;

namespace Cil2Spv.Queries;

/// <summary>A value with its key.</summary>
internal readonly record struct Keyed<T>(int Key, T Value);

/// <summary>The keys of CountBy and SumBy, which are indices into their results.</summary>
internal static class Keys
{
    [SuppressMessage("Usage", "CA2201", Justification = "A key is an index into the result.")]
    public static int Check(int key, int keyCount) =>
        (uint)key < (uint)keyCount ? key : throw new IndexOutOfRangeException("A key is outside the range of keys.");
}
