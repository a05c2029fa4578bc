using System.Collections.Concurrent;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Text;
using Cil2Spv.Memory;
using Cil2Spv.Modules;

namespace Cil2Spv.Kernels;

/// <summary>A method that runs as a kernel, with all that has been found out about it. There is one for each.</summary>
internal sealed class KernelMethod
{
    private static readonly ConcurrentDictionary<MethodInfo, KernelMethod> Known = new();

    private string? key;
    private Slot[]? parameters;
    private StrongBox<bool>? hasRandomField;
    private int[]? declaredGroupSize;
    private volatile bool hasSoughtPlans;

    private KernelMethod(MethodInfo info)
    {
        Info = info;
        Modules = new ModuleSearch(this);
    }

    public MethodInfo Info { get; }

    public ModuleSearch Modules { get; }

    /// <summary>The method's name in a module's interface.</summary>
    public string Key => key ??= MakeKey();

    /// <summary>The name for people. A lambda is named after the method that holds it.</summary>
    public string Name
    {
        get
        {
            Type? type = Info.DeclaringType;
            while (type is { IsNested: true } && type.Name.StartsWith('<'))
            {
                type = type.DeclaringType;
            }

            int end = Info.Name.LastIndexOf('>');
            string inner = Info.Name[(end + 1)..] is ['g', '_', '_', .. var local] ? local.Split('|')[0] : "lambda",
                method = end > 0 ? $"{Info.Name[..end].Trim('<', '>', '$')}.{inner}" : Info.Name;
            return $"{type?.Name}.{method}";
        }
    }

    /// <summary>What one thread did in the last launch on the CPU; 0 before the first.</summary>
    public double CpuItemsPerSecond { get; set; }

    /// <summary>Empty if its attribute gives none.</summary>
    public int[] DeclaredGroupSize =>
        declaredGroupSize ??= Info.GetCustomAttribute<GpuKernelAttribute>()?.GroupSize ?? [];

    /// <summary>Whether its class or closure holds a <see cref="Random"/>: a guess, for lack of a module.</summary>
    public bool HasRandomField => (hasRandomField ??= new(HostRandoms.AreFieldsOf(Info.DeclaringType))).Value;

    /// <summary>One of its modules, or null: the CPU devices also run kernels that have none.</summary>
    public KernelPlan? FirstPlan
    {
        get
        {
            if (!hasSoughtPlans)
            {
                SeekPlans();
            }

            return Modules.Plans is [var first, ..] ? first : null;
        }
    }

    /// <summary>How a launcher holds each parameter, the indices included.</summary>
    public Slot[] Parameters => parameters ??= Array.ConvertAll(Info.GetParameters(), Slot.OfParameter);

    /// <summary>The method that <paramref name="kernel"/> calls.</summary>
    public static KernelMethod Of(Delegate kernel)
    {
        MethodInfo info = kernel.Method;
        return Known.TryGetValue(info, out KernelMethod? known) ? known : Known.GetOrAdd(info, new KernelMethod(info));
    }

    public static void ThrowIfMulticast(Delegate body)
    {
        if (!body.HasSingleTarget)
        {
            throw new ArgumentException(
                "A delegate in device code calls one method; this one calls several.",
                nameof(body));
        }
    }

    /// <summary>
    /// Tells this method from one with the same key in another assembly. Modules do not list the framework.
    /// </summary>
    public bool MayBelongTo(KernelModule module) =>
        module.WasBuiltFrom(Info.Module.ModuleVersionId)
        || Info.Module.ScopeName.StartsWith("System.", StringComparison.Ordinal);

    private void SeekPlans()
    {
        try
        {
            Modules.TryWiden(0, null);
        }
        catch (Exception error) when (error is GpuException or DllNotFoundException)
        {
            // A module that cannot be read is as good as none.
        }

        hasSoughtPlans = true;
    }

    private string MakeKey()
    {
        StringBuilder text = new StringBuilder().Append(Info.DeclaringType).Append("::").Append(Info.Name);
        if (Info.IsGenericMethod)
        {
            text.Append('[').AppendJoin(',', (object[])Info.GetGenericArguments()).Append(']');
        }

        text.Append('(');
        foreach (ParameterInfo parameter in Info.GetParameters())
        {
            text.Append(parameter.Position > 0 ? "," : "").Append(parameter.ParameterType);
        }

        return text.Append(')').ToString();
    }
}
