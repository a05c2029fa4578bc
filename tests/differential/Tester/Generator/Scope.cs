using System.Collections.Immutable;

namespace Differential.Generator;

enum Shape
{
    /// <summary>A variable or field that can be assigned and referred to.</summary>
    Place,
    /// <summary>A ref local, which is also a place.</summary>
    Reference,
    /// <summary>A value that can only be read, such as a loop's counter.</summary>
    ReadOnly,
    /// <summary>A span of five or six elements that is never reassigned.</summary>
    Span,
    /// <summary>A span of at least four elements that can be pointed at others.</summary>
    View,
    /// <summary>A pointer to four elements, which has no bounds check.</summary>
    Pointer,
    Pair,
    Nullable,
}

sealed record Variable(string Name, Scalar Type, Shape Shape);

/// <summary>A method that may be called. It takes a value, a ref and a span, all of one type.</summary>
sealed record Helper(string Name, Scalar Result, Scalar Parameter);

/// <summary>What the code at some point may use and do.</summary>
sealed record Scope(Dice Dice, Scalar[] Types)
{
    public ImmutableList<Variable> Variables { get; init; } = [];
    public ImmutableList<Helper> Helpers { get; init; } = [];
    public ImmutableList<string> Labels { get; init; } = [];

    /// <summary>The type of the method's result; null where it cannot return.</summary>
    public Scalar? Result { get; init; }

    /// <summary>The chance, in percent, that an operation that could throw is not kept from it.</summary>
    public int Risk { get; init; }

    /// <summary>How many more loops may nest here.</summary>
    public int Loops { get; init; }

    public bool CanBreak { get; init; }
    public bool CanContinue { get; init; }
    public bool CanRethrow { get; init; }

    public Variable[] Find(Scalar? type, params Shape[] shapes) =>
        [.. Variables.Where(variable => (type is null || variable.Type == type) && shapes.Contains(variable.Shape))];

    /// <summary>The weight of a choice that needs such a variable.</summary>
    public int IfAny(int weight, Scalar? type, params Shape[] shapes) => Find(type, shapes).Length > 0 ? weight : 0;

    public Variable Pick(Scalar? type, params Shape[] shapes) => Dice.Pick(Find(type, shapes));

    public Scope With(string name, Scalar type, Shape shape) =>
        this with { Variables = Variables.Add(new(name, type, shape)) };
}
