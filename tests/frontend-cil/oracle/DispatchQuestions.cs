using System.Reflection;
using System.Runtime.CompilerServices;
using Zoo;

namespace Oracle;

/// <summary>What virtual and interface calls run: by reflection's maps and, in the zoo, by making the calls.</summary>
internal static class DispatchQuestions
{
    public static void Ask(Sheet sheet, params Assembly[] assemblies)
    {
        foreach (Type type in assemblies.SelectMany(assembly => TypeQuestions.ListClosedTypes(assembly, 2)))
            if (!type.IsAbstract)
                AskMaps(sheet, type);
        Type[] types = Dispatch.ListTypes();
        foreach (Type type in types.Where(type => !type.IsAbstract))
            foreach (Type view in types.Where(view => view.IsAssignableFrom(type)))
                foreach (MethodInfo method in view.GetMethods(Sheet.Declared & ~BindingFlags.Static))
                    sheet.Ask("call", [type, view, method.MetadataToken], Call(type, method));
    }

    private static void AskMaps(Sheet sheet, Type type)
    {
        foreach (InterfaceMapping map in type.GetInterfaces().Select(type.GetInterfaceMap))
            foreach ((MethodInfo method, MethodInfo? target) in map.InterfaceMethods.Zip(map.TargetMethods))
                if (target is not null)
                    sheet.Ask("implement", [type, method.DeclaringType!, method.MetadataToken], Identify(target));

        // Reflection does not follow overrides with covariant results, which the zoo's calls cover.
        MethodInfo[] methods = type.GetMethods(BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Instance);
        if (methods.Any(method => method.IsDefined(typeof(PreserveBaseOverridesAttribute))))
            return;
        foreach (MethodInfo method in methods)
            if (method.IsVirtual && method.GetBaseDefinition() is var slot && slot != method)
                sheet.Ask("implement", [type, slot.DeclaringType!, slot.MetadataToken], Identify(method));
    }

    private static string Identify(MethodInfo method) =>
        $"{method.DeclaringType}::{method.Name} {method.MetadataToken}";

    private static int Call(Type type, MethodInfo method)
    {
        if (method.IsGenericMethodDefinition)
            method = method.MakeGenericMethod(typeof(int));
        try
        {
            method.Invoke(Activator.CreateInstance(type), new object?[method.GetParameters().Length]);
            return Dispatch.LatestToken;
        }
        catch (TargetInvocationException)
        {
            return 0;
        }
    }
}
