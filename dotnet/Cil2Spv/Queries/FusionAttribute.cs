namespace Cil2Spv.Queries;

/// <summary>
/// What a method does with a query. The compiler knows a query as the <see cref="Reader{T}"/> of its elements.
/// frontend-cil/kernels/search.h mirrors this enum.
/// </summary>
internal enum FusionRole
{
    /// <summary>The compiler follows the body with each caller's queries, as it does in generic methods.</summary>
    Followed,

    /// <summary>Launches the kernel that stores the elements. It is compiled wherever a chain is cut.</summary>
    Stores,

    /// <summary>Returns the reader that every chain starts with.</summary>
    ReadsStored,

    /// <summary>Returns a query whose reader is what the first argument makes of this one's.</summary>
    Maps,

    /// <summary>As <see cref="Maps"/>, for a step that only leaves elements out.</summary>
    Filters,

    /// <summary>
    /// As <see cref="Maps"/>, for a step that needs positions without gaps, so the chain is cut if it filters. A query
    /// among the arguments is stored.
    /// </summary>
    Numbers,

    /// <summary>Launches the kernel that the first argument makes of the query's reader.</summary>
    Launches,
}

/// <summary>Tells the compiler what a method does with a query.</summary>
[AttributeUsage(AttributeTargets.Method, Inherited = false)]
internal sealed class FusionAttribute(FusionRole role = FusionRole.Followed) : Attribute
{
    public FusionRole Role { get; } = role;
}
