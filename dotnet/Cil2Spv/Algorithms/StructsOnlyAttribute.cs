namespace Cil2Spv.Algorithms;

/// <summary>
/// Marks a generic method that is never called with a primitive type or an enum as its first type argument. The
/// compiler builds none of its kernels for those.
/// </summary>
[AttributeUsage(AttributeTargets.Method)]
internal sealed class StructsOnlyAttribute : Attribute;
