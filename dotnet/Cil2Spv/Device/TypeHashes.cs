namespace Cil2Spv.Device;

/// <summary>The compiler reads this for the hash code of a <see cref="Type"/>, with which a record's starts.</summary>
internal static class TypeHashes<T>
{
    public static readonly int Value = typeof(T).GetHashCode();
}
