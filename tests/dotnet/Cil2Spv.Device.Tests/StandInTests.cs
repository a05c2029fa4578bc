using System.Reflection;

namespace Cil2Spv.Device.Tests;

/// <summary>A stand-in that matches nothing would be ignored, so a change in the framework must show here.</summary>
public class StandInTests
{
    private const BindingFlags Declared = BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Static
        | BindingFlags.Instance | BindingFlags.DeclaredOnly;

    [Fact]
    public void EachStandInMatchesAMethodOfTheFramework()
    {
        var unmatched =
            from type in typeof(Exact).Assembly.GetTypes()
            from attribute in type.GetCustomAttributes<ReplacesAttribute>()
            let targets = attribute.Types.Select(name =>
                typeof(Enumerable).Assembly.GetType(name)
                ?? typeof(System.Collections.Immutable.ImmutableArray).Assembly.GetType(name)
                ?? typeof(object).Assembly.GetType(name, throwOnError: true)!)
            from standIn in type.GetMethods(BindingFlags.Public | BindingFlags.Static)
            where !targets.SelectMany(target => target.GetMethods(Declared)).Any(method => Matches(standIn, method))
            select standIn.ToString();
        Assert.Empty(unmatched);
    }

    private static bool Matches(MethodInfo standIn, MethodInfo method)
    {
        bool isGeneric = standIn.ContainsGenericParameters;
        bool isNamesake = method.Name.Split('.')[^1] == standIn.Name;
        ParameterInfo[] ours = standIn.GetParameters()[(method.IsStatic || !isNamesake ? 0 : 1)..];
        return isNamesake
            && Spelling(standIn.ReturnType, isGeneric) == Spelling(method.ReturnType, isGeneric)
            && ours.Select(p => Spelling(p.ParameterType, isGeneric))
                .SequenceEqual(method.GetParameters().Select(p => Spelling(p.ParameterType, isGeneric)));
    }

    // A stand-in without generic parameters may serve the instantiation for float.
    private static string Spelling(Type type, bool isGeneric) => type switch
    {
        { IsGenericParameter: true } => isGeneric ? $"!{type.GenericParameterPosition}" : nameof(Single),
        { HasElementType: true } => Spelling(type.GetElementType()!, isGeneric) + type.Name[^1],
        _ => type.Name + string.Concat(type.GetGenericArguments().Select(argument => Spelling(argument, isGeneric))),
    };
}
