using System.Reflection;
using Cil2Spv.Modules;

namespace Cil2Spv.Kernels;

/// <summary>
/// The modules found so far for one method. The module of a kernel that is generic or calls delegates lies in the
/// assembly that completes it, so the search widens, an assembly at a time, whenever no known module fits a launch.
/// </summary>
internal sealed class ModuleSearch(KernelMethod method)
{
    // Only those that have modules of the method, so that the others can be unloaded.
    private readonly HashSet<Assembly> searched = [];
    private KernelPlan[] plans = [];
    private GpuException? stale;

    /// <summary>Only ever grows at its end.</summary>
    public KernelPlan[] Plans => Volatile.Read(ref plans);

    /// <summary>Makes <see cref="Plans"/> longer than <paramref name="tried"/>, if any assembly can.</summary>
    public bool TryWiden(int tried, Delegate? unmatched)
    {
        lock (searched)
        {
            return plans.Length > tried || Search(method.Info.Module.Assembly) || SearchFurther(unmatched);
        }
    }

    /// <summary>Says why no module serves a launch.</summary>
    public GpuException Failure(Delegate? unmatched) =>
        stale is null ? Missing(unmatched) : new GpuException(stale.Message);

    private bool SearchFurther(Delegate? unmatched)
    {
        Stack<Type> types = new(method.Info.GetGenericArguments());
        types.Push(method.Info.DeclaringType ?? typeof(object));
        types.Push(unmatched?.Method.DeclaringType ?? typeof(object));
        while (types.TryPop(out Type? type))
        {
            if (Search(type.Assembly))
            {
                return true;
            }

            Array.ForEach(type.HasElementType ? [type.GetElementType()!] : type.GenericTypeArguments, types.Push);
        }

        return Array.Exists(AppDomain.CurrentDomain.GetAssemblies(), Search);
    }

    private bool Search(Assembly assembly)
    {
        if (searched.Contains(assembly))
        {
            return false;
        }

        List<KernelModule> modules = FindModules(ModuleCatalog.Of(assembly));
        if (modules.Count == 0)
        {
            return false;
        }

        List<KernelPlan> found = new(plans);
        foreach (KernelModule module in modules)
        {
            if (module.FindChangedDependency() is { } changed)
            {
                stale ??= module.Stale($"it was compiled from another build of {changed}");
            }
            else if (method.MayBelongTo(module))
            {
                found.Add(new KernelPlan(module, method));
            }
        }

        searched.Add(assembly);
        bool grew = found.Count > plans.Length;
        Volatile.Write(ref plans, found.ToArray());
        return grew;
    }

    // A kernel that uses Vector<T> has a second module, for processes in which that has 16 bytes. The first fit wins.
    private List<KernelModule> FindModules(ModuleCatalog catalog) =>
        System.Numerics.Vector<byte>.Count == 16
            ? [.. catalog.Find(method.Key + ".Vector16"), .. catalog.Find(method.Key)]
            : catalog.Find(method.Key);

    private GpuException Missing(Delegate? unmatched)
    {
        Assembly assembly = method.Info.Module.Assembly;
        string calling = unmatched is null ? "" : $" that calls {KernelMethod.Of(unmatched).Key}";
        string advice =
            ModuleCatalog.Of(assembly).IsEmpty && plans.Length == 0
                ? $"{assembly.GetName().Name} holds no modules: reference the Cil2Spv package from its project "
                    + "and build it, or run cil2spv on it."
                : "The compiler must see the launch: pass a lambda or a method group through parameters "
                    + "marked [GpuKernel], "
                    + "with type arguments that are known at build time, in a project that references the "
                    + "Cil2Spv package.";
        return new GpuException($"There is no module for kernel {method.Key}{calling}. {advice}");
    }
}
