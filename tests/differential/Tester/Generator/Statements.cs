namespace Differential.Generator;

/// <summary>
/// Writes statements. Every method has a hash, which records the path taken, and fuel: a loop either counts to a small
/// bound or burns fuel, as does every goto, so all methods end.
/// </summary>
sealed class Statements(Scope scope)
{
    static readonly string[] Thrown =
        ["OwnException", "InvalidOperationException", "ArgumentException", "OverflowException"];

    // Derived types come before their bases, as C# demands of handlers.
    static readonly string[] Caught =
    [
        "OwnException", "InvalidOperationException", "DivideByZeroException", "OverflowException",
        "ArithmeticException", "IndexOutOfRangeException", "ArgumentOutOfRangeException", "ArgumentException",
        "SystemException", "Exception",
    ];

    readonly Dice dice = scope.Dice;
    readonly Expressions expressions = new(scope);

    /// <summary>Writes about <paramref name="size"/> statements, nested ones included.</summary>
    public string Sequence(int size)
    {
        string text = "";
        for (int part; size > 0; size -= part)
        {
            part = dice.Chance(45) ? 1 : dice.Between(1, size);
            text += (part == 1 ? Simple() : Compound(part - 1)) + "\n";
        }
        return text;
    }

    static string Block(Scope inner, int size) => $"{{\n{new Statements(inner).Sequence(Math.Max(size, 1))}}}";

    string Simple()
    {
        Scalar type = dice.Pick(scope.Types);
        return dice.Weighted(
            (12, () => $"{expressions.MergedPlace(type)} = {expressions.Value(type, 2)};"),
            (type.IsInteger ? 5 : 0, () =>
                $"{expressions.MergedPlace(type)} {dice.Pick("+", "-", "*", "^")}= {expressions.Operand(type, 1)};"),
            (5, () => $"hash = Mix(hash, {type.Fingerprint(expressions.Value(type, 2))});"),
            (1, () => $"({expressions.Place(type)}, {expressions.Place(type)}) = " +
                $"({expressions.Value(type, 0)}, {expressions.Value(type, 1)});"),
            (1, () => $"Swap(ref {expressions.Place(type)}, ref {expressions.Place(type)});"),
            (scope.IfAny(4, null, Shape.Reference), () => Repoint(scope.Pick(null, Shape.Reference))),
            (scope.IfAny(4, null, Shape.Span), () => SpanOperation(scope.Pick(null, Shape.Span))),
            (scope.IfAny(3, null, Shape.Pair), () => CopyPair(scope.Pick(null, Shape.Pair))),
            (scope.IfAny(2, null, Shape.Nullable), () => SetNullable(scope.Pick(null, Shape.Nullable))),
            (scope.CanBreak || scope.Labels.Count > 0 || scope.CanRethrow ? 10 : 2, Jump));
    }

    string Repoint(Variable reference) => $"{reference.Name} = ref {expressions.MergedPlace(reference.Type)};";

    string SpanOperation(Variable span) => dice.Weighted(
        (scope.IfAny(6, span.Type, Shape.View), () =>
            $"{scope.Pick(span.Type, Shape.View).Name} = {expressions.Span(span.Type)};"),
        (1, () => $"{expressions.Span(span.Type)}.Fill({expressions.Operand(span.Type, 1)});"),
        (1, () => $"{span.Name}.Slice({expressions.Small(3)}, 2).Clear();"),
        (2, () => $"{span.Name}.Slice({expressions.Small(1)}, 3).CopyTo({expressions.Span(span.Type)});"));

    string CopyPair(Variable pair)
    {
        string other = scope.Pick(pair.Type, Shape.Pair).Name;
        return dice.Weighted(
            (2, () => $"{pair.Name} = {expressions.Condition(0)} ? {other}.Flipped : {other};"),
            (2, () => $"{pair.Name} = new({expressions.Value(pair.Type, 1)}, {other}.First);"),
            (1, () => $"{pair.Name} = {other} with {{ Second = {expressions.Value(pair.Type, 1)} }};"),
            (1, () => $"Swap(ref {pair.Name}, ref {other});"));
    }

    string SetNullable(Variable nullable) =>
        $"{nullable.Name} = {expressions.Condition(0)} ? null : {expressions.Value(nullable.Type, 1)};";

    string Jump() => dice.Weighted(
        (scope.CanBreak ? 4 : 0, () => When("break;")),
        (scope.CanContinue ? 3 : 0, () => When("continue;")),
        (scope.CanRethrow ? 2 : 0, () => When("throw;")),
        (scope.Labels.Count > 0 ? 6 : 0, () => Goto(dice.Pick(scope.Labels))),
        (scope.Result is null ? 0 : 1, () => When($"return {scope.Result!.Cast($"hash + {dice.Between(1, 9)}")};")),
        (1 + scope.Risk / 8, () =>
            $"if ({expressions.Condition(0)} && {expressions.Small(3)} == 1) throw new {dice.Pick(Thrown)}();"));

    string When(string statement) => $"if ({expressions.Condition(1)}) {{ {statement} }}";

    string Goto(string label) => $"if ({expressions.Condition(0)} && --fuel > 0) {{ goto {label}; }}";

    string Compound(int size) => dice.Weighted(
        (3, () => $"if ({expressions.Condition(1)}) {Block(scope, size)}"),
        (3, () => $"if ({expressions.Condition(1)}) {Block(scope, size / 2)} else {Block(scope, size - size / 2)}"),
        (scope.Loops > 0 ? 9 : 0, () => Loop(size)),
        (size > 1 ? 2 : 0, () => Switch(size)),
        (size > 1 ? 3 : 0, () => Web(size)),
        (4, () => Try(size)),
        (1, () => $"using (new Stamp(ref hash)) {Block(scope, size)}"));

    string Loop(int size)
    {
        Scope body = scope with { Loops = scope.Loops - 1, CanBreak = true, CanContinue = true };
        string counter = dice.NewName("k");
        Scope counted = body.With(counter, Scalar.Int, Shape.ReadOnly);
        return dice.Weighted(
            (3, () => $"for (int {counter} = 0; {counter} < {Bound()}; {counter}++) {Block(counted, size)}"),
            (1, () => $"for (int {counter} = {Bound()}; {counter} >= 0; {counter} -= {dice.Between(1, 2)}) " +
                Block(counted, size)),
            (2, () => $"while ({expressions.Condition(1)} && --fuel > 0) {Block(body, size)}"),
            (1, () => $"do {Block(body, size)} while (--fuel > 0 && {expressions.Condition(0)});"),
            (scope.IfAny(2, null, Shape.Span), () => OverIndices(scope.Pick(null, Shape.Span))),
            (scope.IfAny(2, null, Shape.Span), () => OverElements(scope.Pick(null, Shape.Span, Shape.View))));

        string Bound() => dice.Chance(40) ? $"{dice.Between(1, 5)}" : $"{expressions.Small(3)} + {dice.Between(0, 2)}";

        // Loops over a span's indices are where an optimiser removes checks, so some go one too far.
        string OverIndices(Variable span) =>
            $"for (int {counter} = 0; {counter} {(dice.Chance(scope.Risk) ? "<=" : "<")} {span.Name}.Length; " +
            $"{counter}++) " + Block(counted.With($"{span.Name}[{counter}]", span.Type, Shape.Place), size);

        string OverElements(Variable span) =>
            $"foreach ({span.Type} {counter} in {span.Name}) " +
            Block(body.With(counter, span.Type, Shape.ReadOnly), size);
    }

    string Switch(int size)
    {
        int count = Math.Min(size, dice.Between(2, 5)), stride = dice.Pick(1, 1, 37);
        string[] labels = [.. Enumerable.Range(0, count - 1).Select(i => $"case {i * stride}"), "default"];
        return $"switch ({expressions.Small(count > 3 ? 7 : 3)} * {stride}) {{\n" + string.Concat(labels.Select(label =>
            $"{label}: {Block(scope with { CanBreak = true }, size / count)} " +
            $"{(dice.Chance(25) ? Goto(dice.Pick(labels)) : "")} break;\n")) + "}";
    }

    // Parts that jump to each other at random, entered in the middle too, which makes irreducible loops.
    string Web(int size)
    {
        string[] labels =
            [.. Enumerable.Range(0, Math.Min(size, dice.Between(2, 4))).Select(_ => dice.NewName("Label"))];
        Scope inner = scope with { Labels = scope.Labels.AddRange(labels) };
        return $"{{\n{Goto(dice.Pick(labels[1..]))}\n" + string.Concat(labels.Select(label =>
            $"{label}: {Block(inner, size / labels.Length)}\n{Goto(dice.Pick(labels))}\n")) + "}";
    }

    string Try(int size)
    {
        string[] handlers = dice.Chance(20)
            ? []
            : [.. Caught.Where(type => dice.Chance(type.Length > 15 ? 12 : 45)).Select(type => $"({type})")];
        string text = $"try {Block(scope with { Risk = handlers.Length > 0 ? 40 : scope.Risk }, size)}";
        foreach (string handler in handlers)
        {
            string statement = dice.Chance(40) ? Block(scope with { CanRethrow = true }, 1) : "";
            text += $"\ncatch {handler} {{ hash = Mix(hash, {dice.Between(1, 999)}); {statement} }}";
        }
        if (handlers.Length > 0 && dice.Chance(70)) return text;
        Scope cleanup =
            scope with { Result = null, Labels = [], CanBreak = false, CanContinue = false, CanRethrow = false };
        return $"{text}\nfinally {Block(cleanup, dice.Between(1, 2))}";
    }
}
