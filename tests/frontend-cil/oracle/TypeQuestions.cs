using System.Numerics;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Intrinsics;
using System.Text.RegularExpressions;
using Zoo;

namespace Oracle;

/// <summary>Layouts, names and casts, as the running CLR has them.</summary>
internal static class TypeQuestions
{
    public static readonly Type[] Arguments =
    [
        typeof(byte), typeof(short), typeof(int), typeof(double), typeof(string), typeof(decimal), typeof(Int128),
        typeof(Vector3), typeof((byte, int)), typeof((byte, byte, byte)), typeof(int?), typeof(Library.Shade),
        typeof(Vector256<float>), typeof(KeyValuePair<byte, object>), typeof(Empty), typeof(OddSize), typeof(long[,]),
    ];

    /// <summary>
    /// The assembly's types; generic ones with several choices of arguments, where their constraints allow.
    /// </summary>
    public static IEnumerable<Type> ListClosedTypes(Assembly assembly, int choices)
    {
        var random = new Random(1);
        foreach (Type type in assembly.GetTypes())
        {
            if (!type.IsGenericTypeDefinition)
                yield return type;
            for (int i = 0; type.IsGenericTypeDefinition && i < choices; i++)
                if (TryInstantiate(type, random.GetItems(Arguments, type.GetGenericArguments().Length)) is { } instance)
                    yield return instance;
        }
    }

    public static void AskLayouts(Sheet sheet, params Assembly[] assemblies)
    {
        foreach (Type type in assemblies.SelectMany(assembly => ListClosedTypes(assembly, 12)))
        {
            if (type.IsInterface || type == typeof(void) || DependsOnProcessor(type))
                continue;
            string name =
                Regex.Replace(type.AssemblyQualifiedName!, @", Version=[\d.]+, Culture=\w+, PublicKeyToken=\w+", "");
            if (Type.GetType(name) != type)
                throw new InvalidOperationException($"{name} does not name its type.");
            sheet.Ask("qualified", [type], name);
            if (type.IsValueType)
                sheet.Ask("size", [type], RuntimeHelpers.SizeOf(type.TypeHandle));
            // Precompiled code pads a base class whose size another assembly could change, which no kernel can observe.
            bool isPadded = type is { IsClass: true, BaseType.IsGenericType: true } &&
                type.Assembly != typeof(Empty).Assembly;
            if (!type.IsPrimitive && !type.IsEnum && !isPadded)
                sheet.Ask("offsets", [type],
                    string.Concat(ListFields(type).Select(field => $" {field.Name}@{OffsetOf(field)}")));
        }
    }

    public static void AskCasts(Sheet sheet)
    {
        Type[] seeds =
        [
            typeof(object), typeof(string), typeof(int), typeof(uint), typeof(char), typeof(ushort), typeof(short),
            typeof(bool), typeof(byte), typeof(long), typeof(nint), typeof(nuint), typeof(float), typeof(Library.Shade),
            typeof(int?), typeof(Enum), typeof(ValueType), typeof(Array), typeof(IComparable), typeof(string[]),
            typeof(int[]), typeof(Action<object>), typeof(Action<string>), typeof(System.Collections.IList),
        ];
        Type[] wrappers =
            [typeof(IEnumerable<>), typeof(IList<>), typeof(IComparable<>), typeof(Func<>), typeof(List<>)];
        Type[] types =
        [
            .. seeds,
            .. seeds.SelectMany(seed => new[] { seed.MakeArrayType(), seed.MakeArrayType(1), seed.MakeArrayType(2) }),
            .. wrappers.SelectMany(wrapper => seeds.Select(seed => wrapper.MakeGenericType(seed))),
            .. Dispatch.ListTypes(),
        ];
        foreach (Type type in types)
        {
            Type boxed = Nullable.GetUnderlyingType(type) ?? type;
            foreach (Type target in types)
                sheet.Ask("is", [type, target], target.IsAssignableFrom(boxed) ? 1 : 0);
        }
    }

    private static Type? TryInstantiate(Type definition, Type[] arguments)
    {
        try
        {
            return definition.MakeGenericType(arguments);
        }
        catch (Exception error) when (error is ArgumentException or TypeLoadException)
        {
            return null;
        }
    }

    private static IEnumerable<FieldInfo> ListFields(Type type) =>
        type.GetFields(Sheet.Declared & ~BindingFlags.Static).OrderBy(field => field.MetadataToken);

    // The size of Vector<T> is chosen when the process starts, and only x64 aligns the wider vectors fully.
    private static bool DependsOnProcessor(Type type)
    {
        Type? definition = type.IsGenericType ? type.GetGenericTypeDefinition() : null;
        bool isWide = definition == typeof(Vector256<>) || definition == typeof(Vector512<>);
        return definition == typeof(Vector<>) ||
            (isWide && RuntimeInformation.ProcessArchitecture != Architecture.X64) ||
            (type.BaseType is { } parent && DependsOnProcessor(parent)) ||
            ListFields(type).Any(field =>
                field.FieldType is { IsValueType: true, IsPrimitive: false } && DependsOnProcessor(field.FieldType));
    }

    // No public API gives the managed offset. CoreCLR keeps it in 27 bits, 12 bytes into the field's descriptor.
    private static int OffsetOf(FieldInfo field) => Marshal.ReadInt32(field.FieldHandle.Value, 12) & 0x7FFFFFF;
}
