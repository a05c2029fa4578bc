namespace Differential.Generator;

/// <summary>
/// Writes expressions. Each has exactly the type asked for and needs no further parentheses. None is a constant unless
/// its method says so, because Roslyn rejects constants that overflow or divide by zero.
/// </summary>
sealed class Expressions(Scope scope)
{
    readonly Dice dice = scope.Dice;

    bool Risky => dice.Chance(scope.Risk);

    Scalar AnyType => dice.Pick(scope.Types);

    public string Value(Scalar type, int depth) => depth <= 0 ? Leaf(type) : dice.Weighted(
        (6, () => Leaf(type)),
        (14, () => Binary(type, depth - 1)),
        (5, () => type.Cast(Value(AnyType, depth - 1))),
        (2, () => Unary(type, depth - 1)),
        (2, () => $"({Condition(depth - 1)} ? {Operand(type, depth - 1)} : {Operand(type, depth - 1)})"),
        (type == Scalar.Char ? 0 : 3, () => Library(type, depth - 1)),
        (scope.Risk / 4, () =>
            $"checked({(dice.Chance(50) ? Binary(type, 0) : type.Cast(Value(AnyType, depth - 1)))})"),
        (1, () => SideEffect(type, depth - 1)),
        (1, () => Compound(type, depth - 1)),
        (scope.Helpers.Count > 0 ? 3 : 0, () => type.Cast(Call(dice.Pick(scope.Helpers)))));

    /// <summary>A value or a constant.</summary>
    public string Operand(Scalar type, int depth) => dice.Chance(30) ? type.Literal(dice) : Value(type, depth);

    public string Condition(int depth) => dice.Weighted(
        (6, () => Comparison(AnyType, depth)),
        (3, () => $"(({Value(Scalar.Int, depth)} & {1 << dice.Between(0, 3)}) == 0)"),
        (1, () => $"({Leaf(Scalar.Int)} is > {dice.Between(-9, 2)} and < {dice.Between(4, 40)} or 255)"),
        (depth > 0 ? 1 : 0, () => $"(!{Condition(depth - 1)})"),
        (depth > 0 ? 3 : 0, () =>
            $"({Condition(depth - 1)} {dice.Pick("&&", "||", "&&", "||", "&", "|", "^")} {Condition(depth - 1)})"));

    public string Place(Scalar type) => dice.Weighted(
        (6, () => scope.Pick(type, Shape.Place).Name),
        (scope.IfAny(4, type, Shape.Reference), () => scope.Pick(type, Shape.Reference).Name),
        (scope.IfAny(4, type, Shape.Span, Shape.View), () =>
            $"{scope.Pick(type, Shape.Span, Shape.View).Name}[{Index()}]"),
        (scope.IfAny(2, type, Shape.Pointer), () => $"{scope.Pick(type, Shape.Pointer).Name}[{Small(3)}]"),
        (scope.IfAny(3, type, Shape.Pair), () =>
            $"{scope.Pick(type, Shape.Pair).Name}.{dice.Pick("First", "Second")}"));

    /// <summary>A place that may be chosen at run time among different kinds of memory.</summary>
    public string MergedPlace(Scalar type) => dice.Weighted(
        (8, () => Place(type)),
        (1, () => $"({Condition(0)} ? ref {Place(type)} : ref {Place(type)})"),
        (1, () => $"Pick({Condition(0)}, ref {Place(type)}, ref {Place(type)})"));

    /// <summary>A span of at least four elements, unless it takes a risk.</summary>
    public string Span(Scalar type) => dice.Weighted(
        (3, () => scope.Pick(type, Shape.Span, Shape.View).Name),
        (2, () => $"{scope.Pick(type, Shape.Span).Name}.Slice({Small(Risky ? 7 : 1)})"),
        (1, () => $"{scope.Pick(type, Shape.Span).Name}[{dice.Pick("1..", "..^1", "^4..")}]"),
        (1, () => $"({Condition(0)} ? {scope.Pick(type, Shape.Span).Name} : {Span(type)})"));

    /// <summary>An int from 0 to <paramref name="mask"/>.</summary>
    public string Small(int mask) => $"({scope.Pick(Scalar.Int, Shape.Place, Shape.ReadOnly).Name} & {mask})";

    string Index() => Risky
        ? dice.Pick(Small(7), $"{Small(3)} - 1", $"{scope.Pick(Scalar.Int, Shape.Place, Shape.ReadOnly).Name} % 6")
        : dice.Pick(Small(3), Small(3), $"{dice.Between(0, 3)}", $"^{dice.Between(1, 4)}");

    string Leaf(Scalar type) =>
        dice.Chance(scope.IfAny(30, type, Shape.ReadOnly)) ? scope.Pick(type, Shape.ReadOnly).Name : Place(type);

    string Comparison(Scalar type, int depth) =>
        $"({Value(type, depth)} {dice.Pick("<", "<=", ">", ">=", "==", "!=")} {Operand(type, 0)})";

    string Binary(Scalar type, int depth)
    {
        string left = Value(type, depth);
        return type.Cast(dice.Weighted(
            (8, () => $"{left} {dice.Pick("+", "-", "*")} {Operand(type, depth)}"),
            (1, () => $"{type.Literal(dice)} - {left}"),
            (type.IsInteger ? 4 : 0, () => $"{left} {dice.Pick("&", "|", "^")} {Operand(type, depth)}"),
            (type.IsInteger ? 3 : 0, () => $"{left} {dice.Pick("<<", ">>", ">>>")} {Operand(Scalar.Int, 0)}"),
            (2, () => $"{left} {(dice.Chance(type.IsInteger ? 50 : 85) ? "/" : "%")} {Divisor(type, depth)}")));
    }

    string Divisor(Scalar type, int depth)
    {
        if (dice.Chance(40)) return type.Literal(dice, nonzero: true);
        return type.IsInteger && !Risky ? type.Cast($"{Value(type, depth)} | ({type})2") : Value(type, depth);
    }

    string Unary(Scalar type, int depth) => type.Cast(dice.Weighted(
        (type.Family == Family.Unsigned ? 0 : 2, () => $"-{Value(type, depth)}"),
        (type.IsInteger ? 2 : 0, () => $"~{Value(type, depth)}"),
        (1, () => $"{Condition(depth)} ? 1 : 0")));

    string Library(Scalar type, int depth) => type.Cast($"{type}." + dice.Weighted(
        (4, () => $"{dice.Pick("Min", "Max")}({Value(type, depth)}, {Bound(type)})"),
        (2, () => $"Create{(Risky ? "Checked" : dice.Pick("Saturating", "Truncating"))}({Value(AnyType, depth)})"),
        (Risky ? 3 : 0, () => $"Clamp({Value(type, depth)}, {Bound(type)}, {Bound(type)})"),
        (type.Family == Family.Unsigned ? 0 : 1, () => $"Abs({Value(type, depth)})"),
        (type.IsInteger ? 3 : 0, () =>
            $"{dice.Pick("PopCount", "LeadingZeroCount", "TrailingZeroCount")}({Value(type, depth)})"),
        (type.IsInteger ? 1 : 0, () => $"RotateLeft({Value(type, depth)}, {Operand(Scalar.Int, 0)})"),
        (type.IsInteger ? 0 : 3, () => $"{dice.Pick("Floor", "Ceiling", "Round", "Truncate")}({Value(type, depth)})"),
        (type.IsHardwareFloat ? 2 : 0, () => $"Sqrt({Value(type, depth)})"),
        (type.IsHardwareFloat ? 1 : 0, () =>
            $"FusedMultiplyAdd({Value(type, depth)}, {Leaf(type)}, {Operand(type, 0)})")));

    // The JIT of .NET 10 makes +0 of Min(+0, a constant -0), so floating-point bounds are never constants.
    string Bound(Scalar type) => type.IsInteger ? Operand(type, 0) : Leaf(type);

    string SideEffect(Scalar type, int depth) => dice.Weighted(
        (2, () => $"({Place(type)} = {Value(type, depth)})"),
        (type.IsInteger ? 2 : 0, () => $"({Place(type)}{dice.Pick("++", "--")})"),
        (scope.IfAny(3, type, Shape.Pair), () => $"{scope.Pick(type, Shape.Pair).Name}.Push({Value(type, depth)})"));

    string Compound(Scalar type, int depth) => dice.Weighted(
        (2, () => $"Larger({Value(type, depth)}, {Leaf(type)})"),
        (2, () => $"({Small(7)} switch {{ 0 or 5 => {Value(type, depth)}, < 3 => {Operand(type, 0)}, " +
            $"{(Risky ? "< 7" : "_")} => {Leaf(type)} }})"),
        (1, () => Lambda(type)),
        (type.IsInteger ? scope.IfAny(2, type, Shape.Span) : 0, () => $"Fold<{type}>({Span(type)})"),
        (scope.IfAny(8, type, Shape.Nullable), () => Unwrap(scope.Pick(type, Shape.Nullable))));

    string Unwrap(Variable nullable) =>
        Risky ? $"{nullable.Name}.Value" : $"({nullable.Name} ?? {Leaf(nullable.Type)})";

    // A lambda cannot capture refs or spans, so it gets only its parameter and the variable salt.
    string Lambda(Scalar type)
    {
        string name = dice.NewName("x");
        Scope inner = scope with { Types = [type], Variables = [new(name, type, Shape.Place)], Helpers = [] };
        string body = new Expressions(inner.With("salt", Scalar.Int, Shape.Place)).Value(type, 1);
        return $"Apply(({type} {name}) => {body}, {Leaf(type)})";
    }

    string Call(Helper helper)
    {
        Scalar type = helper.Parameter;
        string span = scope.Find(type, Shape.Span).Length > 0
            ? Span(type)
            : $"[{Leaf(type)}, {Leaf(type)}, {type.Literal(dice)}, default]";
        return $"{helper.Name}({Operand(Scalar.Int, 0)}, ref {MergedPlace(type)}, {span})";
    }
}
