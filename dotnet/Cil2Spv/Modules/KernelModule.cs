using System.Diagnostics.CodeAnalysis;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Runtime.Loader;
using Cil2Spv.Memory;
using Cil2Spv.Native;
using Cil2Spv.Profiling;

namespace Cil2Spv.Modules;

/// <summary>
/// A compiled kernel, loaded into the runtime. Modules stay loaded, since a queued fault may name one later.
/// </summary>
internal sealed unsafe class KernelModule
{
    private readonly KernelHandle handle;

    private KernelModule(nint module, Assembly home)
    {
        handle = new KernelHandle(module);
        Interface = Runtime.InterfaceOf(module);
        Home = home;
        Name = Runtime.Text(Interface->Name);
        Tag = GCHandle.ToIntPtr(GCHandle.Alloc(this));
    }

    public NativeInterface* Interface { get; }

    /// <summary>The assembly that carries the module.</summary>
    public Assembly Home { get; }

    public string Name { get; }

    /// <summary>The name in measurements.</summary>
    public string Label => field ??= KernelLabel.Of(Name, Runtime.Text(Interface->Key));

    /// <summary>Goes with each launch, and comes back with its fault or its profile.</summary>
    public long Tag { get; }

    public nint Pointer => handle.DangerousGetHandle();

    public static KernelModule Load(byte* bytes, long size, Assembly home)
    {
        nint module;
        NativeError error;
        if (Runtime.LoadModule(bytes, (nuint)size, &module, &error) != Status.Ok)
        {
            throw new GpuException(
                $"In assembly {home.GetName().Name}, {Runtime.Text(error.Message)}. Build the project again.");
        }

        return new KernelModule(module, home);
    }

    public static KernelModule FromTag(long tag) => (KernelModule)GCHandle.FromIntPtr((nint)tag).Target!;

    public bool Writes(int buffer)
    {
        NativeBuffer* description = Interface->Buffers + buffer;
        for (int index = 0; index < description->AccessCount; index++)
        {
            if ((Interface->Accesses[description->FirstAccess + index].Flags & NativeAccess.WriteFlag) != 0)
            {
                return true;
            }
        }

        return false;
    }

    /// <summary>
    /// Whether the module was compiled from the build of an assembly that has this module version id.
    /// </summary>
    public bool WasBuiltFrom(Guid mvid)
    {
        for (int index = 0; index < Interface->DependencyCount; index++)
        {
            if (Interface->Dependencies[index].Mvid == mvid)
            {
                return true;
            }
        }

        return mvid == Home.ManifestModule.ModuleVersionId;
    }

    /// <summary>
    /// The name of an assembly that differs from the one that the module was compiled from, if there is one.
    /// </summary>
    public string? FindChangedDependency()
    {
        Guid home = Home.ManifestModule.ModuleVersionId,
            library = typeof(KernelModule).Module.ModuleVersionId;
        for (int index = 0; index < Interface->DependencyCount; index++)
        {
            NativeDependency* dependency = Interface->Dependencies + index;
            if (dependency->Mvid != home && dependency->Mvid != library && !IsLoadable(dependency))
            {
                return Runtime.Text(dependency->Assembly);
            }
        }

        return null;
    }

    public GpuException Stale(string reason) =>
        new(
            $"The module of kernel {Name} is stale: {reason}. Build {Home.GetName().Name} again, and restart "
                + "the program.");

    /// <summary>The exception that a work item threw.</summary>
    public Exception Fault(NativeError* error)
    {
        NativeSite* site = Interface->Sites + (error->Site - 1);
        string method = Runtime.Text(site->Method);
        string place =
            site->Line != 0 ? $"in {method} at {Runtime.Text(site->File)}:line {site->Line}"
            : method.Length > 0 ? $"in {method} at IL_{site->IlOffset:x4}"
            : "in library code";
        string item = KernelFaults.DescribeItem(Interface->Rank, error->Index[2], error->Index[1], error->Index[0]);
        return KernelFaults.Create(
            FindType(Runtime.Text(site->Exception)),
            Runtime.Text(site->Message),
            Name,
            item,
            place);
    }

    /// <summary>Finds a type by its assembly-qualified name, as code in the module's assembly would.</summary>
    [UnconditionalSuppressMessage(
        "Trimming",
        "IL2057",
        Justification = "The build step roots the type.")]
    public Type? TryFindType(string name)
    {
        using (AssemblyLoadContext.EnterContextualReflection(Home))
        {
            return Type.GetType(name, throwOnError: false);
        }
    }

    public Type FindType(string name) => TryFindType(name) ?? throw Stale($"there is no type {name}");

    /// <summary>
    /// The field that <paramref name="owner"/> declares, or null if <paramref name="type"/> is no such thing.
    /// </summary>
    public FieldInfo? FindField(Type type, string owner, string name) =>
        ClrLayout.FindBase(type, owner) is { } declarer
            ? ClrLayout.FindField(declarer, name) ?? throw Stale($"{owner} has no field {name}")
            : null;

    public void VerifySize(Type type, int size, int compiledSize)
    {
        if (size != compiledSize)
        {
            throw Stale($"{type} has {size} bytes, not {compiledSize}");
        }
    }

    private bool IsLoadable(NativeDependency* dependency)
    {
        try
        {
            Assembly loaded = LoadDependency(Runtime.Text(dependency->Assembly));
            return loaded.ManifestModule.ModuleVersionId == dependency->Mvid;
        }
        catch (Exception error) when (error is IOException or BadImageFormatException)
        {
            return false;
        }
    }

    [UnconditionalSuppressMessage("SingleFile", "IL3000", Justification = "A bundled assembly has nothing beside it.")]
    [UnconditionalSuppressMessage("Trimming", "IL2026", Justification = "Only its version id is read.")]
    private Assembly LoadDependency(string name)
    {
        AssemblyLoadContext context = AssemblyLoadContext.GetLoadContext(Home) ?? AssemblyLoadContext.Default;
        try
        {
            return context.LoadFromAssemblyName(new AssemblyName { Name = name });
        }
        catch (FileNotFoundException) when (context == AssemblyLoadContext.Default && Home.Location.Length > 0)
        {
            // After Assembly.LoadFrom, the CLR looks beside an assembly only for that assembly's own code.
            return Assembly.LoadFrom(Path.Combine(Path.GetDirectoryName(Home.Location)!, name + ".dll"));
        }
    }
}
