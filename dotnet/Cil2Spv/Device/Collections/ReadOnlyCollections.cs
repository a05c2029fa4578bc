namespace Cil2Spv.Device;

/// <summary>The compiler calls this where a wrapping collection of the host turns out to wrap another.</summary>
internal static class ReadOnlyCollections
{
    public static void RefuseNested() =>
        throw new NotSupportedException("A kernel cannot read a Collection or ReadOnlyCollection that wraps another.");
}
