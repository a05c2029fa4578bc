using Microsoft.CodeAnalysis;

namespace Cil2Spv.Generator;

/// <summary>Says what is wrong with the declaration of a marked method.</summary>
internal static class KernelRules
{
    private static readonly DiagnosticDescriptor NotStatic = Error(
        "C2S1001",
        "A kernel is a static method",
        "Kernel '{0}' must be a static method with a body; to use an object, pass a lambda to Gpu.For");

    private static readonly DiagnosticDescriptor NotVoid = Error(
        "C2S1002",
        "A kernel returns void",
        "Kernel '{0}' must return void and not be async; write its results to a span or an array");

    private static readonly DiagnosticDescriptor BadRank = Error(
        "C2S1003",
        "A kernel has 1 to 3 indices",
        "Kernel '{0}' has Rank = {1}, but the rank must be 1, 2 or 3");

    private static readonly DiagnosticDescriptor BadIndex = Error(
        "C2S1004",
        "A kernel starts with its indices",
        "Kernel '{0}' must start with {1} of type int or long, passed by value: the work item's index");

    private static readonly DiagnosticDescriptor BadParameter = Error(
        "C2S1005",
        "A launcher cannot pass this parameter",
        "Parameter '{1}' of kernel '{0}' is {2}; pass a value, a span, an array or a GpuBuffer");

    private static readonly DiagnosticDescriptor Inaccessible = Error(
        "C2S1006",
        "A launcher cannot reach its kernel",
        "Kernel '{0}' and the types around it must be internal or public, so that its launcher can call it");

    private static readonly DiagnosticDescriptor HiddenTypeParameter = Error(
        "C2S1007",
        "A kernel's type parameters have distinct names",
        "Kernel '{0}' and its class both have a type parameter '{1}'; rename one");

    /// <summary>
    /// Whether a method that can have no launcher is still of use: it takes only indices, so it can be passed to
    /// Gpu.For, and the attribute sets its options.
    /// </summary>
    public static bool IsOnlyMethodGroup(IMethodSymbol method) =>
        (!method.IsStatic || !IsReachable(method))
        && method is { ReturnsVoid: true, IsAsync: false, Parameters.Length: >= 1 and <= 3 }
        && method.Parameters.All(IsIndex);

    public static Diagnostic? Check(IMethodSymbol method, int rank, IEnumerable<ITypeParameterSymbol> typeParameters)
    {
        if (!method.IsStatic || method.IsAbstract || method.IsVirtual || method.IsExtern)
        {
            return Report(NotStatic, method, method);
        }

        if (!method.ReturnsVoid || method.IsAsync)
        {
            return Report(NotVoid, method, method);
        }

        if (rank is < 1 or > 3)
        {
            return Report(BadRank, method, method, rank);
        }

        ISymbol? badIndex = method.Parameters.Take(rank).FirstOrDefault(parameter => !IsIndex(parameter));
        if (badIndex is not null || method.Parameters.Length < rank)
        {
            return Report(BadIndex, badIndex ?? method, method, rank == 1 ? "a parameter" : $"{rank} parameters");
        }

        foreach (IParameterSymbol parameter in method.Parameters)
        {
            if (WhyNotPassable(parameter) is { } reason)
            {
                return Report(BadParameter, parameter, method, parameter.Name, reason);
            }
        }

        if (!IsReachable(method))
        {
            return Report(Inaccessible, method, method);
        }

        string? twice = typeParameters
            .GroupBy(parameter => parameter.Name)
            .FirstOrDefault(group => group.Count() > 1)
            ?.Key;
        return twice is null ? null : Report(HiddenTypeParameter, method, method, twice);
    }

    /// <summary>The symbol and the types around it, innermost first.</summary>
    public static IEnumerable<ISymbol> Scopes(ISymbol symbol)
    {
        for (ISymbol? scope = symbol; scope is not null; scope = scope.ContainingType)
        {
            yield return scope;
        }
    }

    private static bool IsIndex(IParameterSymbol parameter) =>
        parameter is { RefKind: RefKind.None, Type.SpecialType: SpecialType.System_Int32 or SpecialType.System_Int64 };

    private static string? WhyNotPassable(IParameterSymbol parameter) =>
        parameter switch
        {
            { RefKind: RefKind.Ref or RefKind.Out } => "ref or out, but all work items share it",
            { Type.TypeKind: TypeKind.Pointer or TypeKind.FunctionPointer } => "a pointer, which has no length",
            { Type.TypeKind: TypeKind.Dynamic } => "dynamic",
            _ => null,
        };

    private static bool IsReachable(IMethodSymbol method) =>
        Scopes(method)
            .All(scope =>
                scope.DeclaredAccessibility
                    is Accessibility.Public
                        or Accessibility.Internal
                        or Accessibility.ProtectedOrInternal
                && scope is not INamedTypeSymbol { IsFileLocal: true });

    private static Diagnostic Report(
        DiagnosticDescriptor rule,
        ISymbol place,
        IMethodSymbol method,
        params object[] details) =>
        Diagnostic.Create(rule, place.Locations.FirstOrDefault(), [method.Name, .. details]);

    private static DiagnosticDescriptor Error(string id, string title, string message) =>
        new(id, title, message, "Cil2Spv", DiagnosticSeverity.Error, isEnabledByDefault: true);
}
