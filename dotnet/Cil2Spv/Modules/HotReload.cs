using System.Reflection.Metadata;
using Cil2Spv.Modules;

[assembly: MetadataUpdateHandler(typeof(HotReload))]

namespace Cil2Spv.Modules;

/// <summary>
/// Remembers the assemblies that hot reload has edited, since an edit leaves their version ids as they were.
/// </summary>
internal static class HotReload
{
    private static Guid[]? editedAssemblies;
    private static bool editedUnknownTypes;

    public static bool HasEdits => editedAssemblies is not null;

    /// <summary>The hot reload agent calls this, by its name, after each edit.</summary>
    public static void ClearCache(Type[]? updatedTypes)
    {
        editedUnknownTypes |= updatedTypes is null;
        HashSet<Guid> edited = [.. editedAssemblies ?? []];
        foreach (Type type in updatedTypes ?? [])
        {
            edited.Add(type.Module.ModuleVersionId);
        }

        Volatile.Write(ref editedAssemblies, [.. edited]);
    }

    public static void ThrowIfEdited(KernelModule module)
    {
        if (editedUnknownTypes || Array.Exists(editedAssemblies!, module.WasBuiltFrom))
        {
            throw module.Stale(
                "hot reload has changed its assembly (with CIL2SPV_DEVICE=cpu, edits take effect at once)");
        }
    }

    /// <summary>Forgets the edits, so that a test can go on launching kernels.</summary>
    public static void Reset() => (editedAssemblies, editedUnknownTypes) = (null, false);
}
