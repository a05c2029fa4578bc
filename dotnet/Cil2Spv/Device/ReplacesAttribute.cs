namespace Cil2Spv.Device;

/// <summary>
/// In kernels, each public static method of the marked class stands in for the method of the named type that has the
/// same name and parameters. For an instance method, <c>this</c> comes first, by <c>ref</c> for a struct. A
/// constructor is called <c>Constructor</c>, and an accessor or operator by its name in metadata (<c>get_Item</c>,
/// <c>op_Addition</c>). <c>GetEnumerator</c> also matches an explicit implementation. The class has the generic
/// parameters of the type, and the method those of the method; constraints need not match, and the compiler ignores
/// them. If the type has none, a parameter of the class stands for the type itself. Calling the replaced method from
/// its stand-in recurses.
/// </summary>
/// <param name="types">The full names of definitions, such as <c>System.Span`1</c>. They may be internal.</param>
[AttributeUsage(AttributeTargets.Class)]
internal sealed class ReplacesAttribute(params string[] types) : Attribute
{
    public string[] Types { get; } = types;
}
