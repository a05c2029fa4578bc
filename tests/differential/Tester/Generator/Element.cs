namespace Differential.Generator;

/// <summary>A type of array element, with its numeric fields. A number has one field, whose name is empty.</summary>
sealed record Element(string Name, string Arithmetic, params (string Name, string Type)[] Fields)
{
    public static readonly Element[] All =
    [
        Number("float", "float"), Number("float", "float"), Number("int", "int"), Number("double", "double"),
        Number("long", "long"), Number("byte", "int"), Number("byte", "int"), Number("short", "int"),
        Struct("float", "float", "float"), Struct("float", "float", "float", "float"),
        Struct("float", "float", "float", "float", "float"), Struct("int", "byte", "byte", "byte"),
        Struct("int", "byte", "byte", "byte", "byte"), Struct("long", "long", "int", "short", "sbyte", "byte"),
    ];

    public bool IsStruct => Fields.Length > 1;
    public bool IsFloating => Arithmetic is "float" or "double";

    public string Declaration => IsStruct
        ? $"public struct {Name} {{ {string.Concat(Fields.Select(one => $"public {one.Type} {one.Name[1..]}; "))}}}"
        : "";

    static Element Number(string name, string arithmetic) => new(name, arithmetic, ("", name));

    static Element Struct(string arithmetic, params string[] types) =>
        new("Cell", arithmetic, [.. types.Select((type, position) => ($".F{position}", type))]);
}
