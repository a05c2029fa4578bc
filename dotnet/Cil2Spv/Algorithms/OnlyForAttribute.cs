namespace Cil2Spv.Algorithms;

/// <summary>Kinds of type arguments. frontend-cil/kernels/held.c mirrors this enum.</summary>
internal enum TypeArguments
{
    /// <summary>Neither primitive types nor enums.</summary>
    Structs,
    Decimals,

    /// <summary>Types that neither are references nor hold any.</summary>
    Values,
    References,
}

/// <summary>
/// Marks a generic method that is called only with one kind of first type argument. The compiler builds none of its
/// kernels for others.
/// </summary>
[AttributeUsage(AttributeTargets.Method)]
internal sealed class OnlyForAttribute(TypeArguments kind) : Attribute
{
    public TypeArguments Kind { get; } = kind;
}
