using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.Intrinsics;

namespace Oracle;

/// <summary>Builds an assembly of seeded random structs and classes, in every kind of layout.</summary>
internal sealed class RandomLayouts(ModuleBuilder module)
{
    private const int TypeCount = 4000, DepthLimit = 3;

    private readonly Random random = new(1);
    private readonly List<Shape> structs = [], classes = [];
    private readonly Shape[] leaves =
    [
        new(typeof(object), HasObjects: true),
        .. new[]
        {
            typeof(byte), typeof(bool), typeof(sbyte), typeof(char), typeof(short), typeof(int), typeof(float),
            typeof(long), typeof(double), typeof(nint), typeof(int*), typeof(Library.Shade), typeof(decimal),
            typeof(Int128), typeof(DateTime), typeof(Vector64<int>), typeof(Vector128<int>), typeof(Vector512<int>),
        }.Select(type => new Shape(type)),
    ];

    private sealed record Shape(Type Type, bool HasObjects = false, int Depth = 0, TypeAttributes Layout = default);

    public static Assembly Build(string path)
    {
        var assembly = new PersistedAssemblyBuilder(new AssemblyName("RandomLayouts"), typeof(object).Assembly);
        var layouts = new RandomLayouts(assembly.DefineDynamicModule("RandomLayouts"));
        for (int i = 0; i < TypeCount; i++)
            layouts.AddType($"Random.Type{i}");
        assembly.Save(path);
        return Assembly.LoadFrom(path);
    }

    private T Pick<T>(params IReadOnlyList<T> choices) => choices[random.Next(choices.Count)];

    private void AddType(string name)
    {
        bool isClass = random.Next(4) == 0;
        Shape? parent = isClass && classes.Count > 0 && random.Next(3) > 0 ? Pick<Shape>(classes) : null;
        TypeAttributes layout =
            Pick(TypeAttributes.AutoLayout, TypeAttributes.SequentialLayout, TypeAttributes.ExplicitLayout);
        // A class can have a layout only if its base has one.
        if (parent is not null &&
            (parent.Layout == TypeAttributes.AutoLayout || layout == TypeAttributes.ExplicitLayout))
            layout = TypeAttributes.AutoLayout;
        bool isExplicit = layout == TypeAttributes.ExplicitLayout;
        int fieldCount = random.Next(6), size = random.Next(5) == 0 ? random.Next(1, 70) : 0;
        TypeAttributes attributes = TypeAttributes.Public | layout | (isClass ? 0 : TypeAttributes.Sealed);
        Type baseType = isClass ? parent?.Type ?? typeof(object) : typeof(ValueType);
        var packing = (PackingSize)Pick(0, 0, 0, 0, 1, 2, 4, 8, 16);
        TypeBuilder type = module.DefineType(name, attributes, baseType, packing, size);

        var shape = new Shape(type, parent?.HasObjects ?? false, parent is null ? 0 : parent.Depth + 1, layout);
        for (int i = 0; i < fieldCount; i++)
        {
            Shape part = structs.Count > 0 && random.Next(3) == 0 ? Pick<Shape>(structs) : Pick<Shape>(leaves);
            // Nothing may overlap an object reference, so an explicit layout has at most one, in front.
            if (isExplicit && part.HasObjects && (i > 0 || part.Depth > 0))
                continue;
            FieldBuilder field = type.DefineField($"Field{i}", part.Type, FieldAttributes.Public);
            if (isExplicit)
                field.SetOffset(part.HasObjects ? 0 : random.Next(shape.HasObjects ? 8 : 0, 30));
            shape = shape with
            { HasObjects = shape.HasObjects || part.HasObjects, Depth = Math.Max(shape.Depth, part.Depth + 1) };
        }
        if (!isClass && !isExplicit && fieldCount == 1 && size == 0 && random.Next(2) == 0)
            type.SetCustomAttribute(new CustomAttributeBuilder(typeof(InlineArrayAttribute).GetConstructors()[0],
                [Pick(1, 2, 4, 9)]));
        type.CreateType();
        // Where inheritance meets an explicit layout, the CLR leaves gaps that no kernel can observe.
        if (shape.Depth < DepthLimit && !(isClass && isExplicit))
            (isClass ? classes : structs).Add(shape);
    }
}
