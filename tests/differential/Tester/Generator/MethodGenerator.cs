using System.Text;

namespace Differential.Generator;

/// <summary>
/// Writes a class Subject with a method <c>long Run(Span&lt;long&gt; row)</c> and its helpers. Each uses only a few of
/// the types and kinds of storage, so that those meet each other often in little code.
/// </summary>
sealed class MethodGenerator
{
    readonly Dice dice;
    readonly StringBuilder declarations = new(), ending = new();
    Scope scope;

    MethodGenerator(Scope scope) => (this.scope, dice) = (scope, scope.Dice);

    public static string Generate(int seed)
    {
        var dice = new Dice(seed);
        bool costly = dice.Chance(2);
        Scalar[] types = costly
            ? [Scalar.Int, dice.Pick(Scalar.Costly)]
            : [.. Enumerable.Range(0, dice.Between(1, 2)).Select(_ => dice.Pick(Scalar.Common)).Prepend(Scalar.Int)
                .Distinct()];
        var scope = new Scope(dice, types) { Risk = dice.Pick(0, 4, 4, 12) };

        string helpers = "";
        for (int count = costly ? 0 : dice.Pick(0, 0, 0, 1, 1, 2); count > 0; count--)
        {
            var helper = new Helper(dice.NewName("Helper"), dice.Pick(types), dice.Pick(types));
            helpers += new MethodGenerator(scope with { Result = helper.Result, Loops = count % 2 })
                .WriteHelper(helper);
            scope = scope with { Helpers = scope.Helpers.Add(helper) };
        }
        int size = costly ? 3 : dice.Chance(5) ? dice.Between(12, 24) : dice.Between(3, 9);
        string run = new MethodGenerator(scope with { Result = Scalar.Long, Loops = 3 }).WriteRun(size);
        return $"static unsafe class Subject {{\n{run}{helpers}}}\n";
    }

    string WriteRun(int size)
    {
        Declare("int salt = (int)row[6];", "salt", Scalar.Int, Shape.Place);
        foreach (Scalar type in scope.Types)
            for (int count = dice.Between(1, 2); count > 0; count--) DeclareLocal(type, FromRow(type));
        for (int count = dice.Between(0, 3); count > 0; count--) DeclareStorage(dice.Pick(scope.Types));
        return $"public static long Run(Span<long> row) {{\n{Body(size)}return hash;\n}}\n";
    }

    string WriteHelper(Helper helper)
    {
        scope = scope.With("salt", Scalar.Int, Shape.Place).With("target", helper.Parameter, Shape.Place);
        Declare("", "items[salt & 3]", helper.Parameter, Shape.Place);
        foreach (Scalar type in scope.Types.Except([Scalar.Int, helper.Parameter]))
            DeclareLocal(type, type.Cast("target"));
        return $"static {helper.Result} {helper.Name}" +
            $"(int salt, ref {helper.Parameter} target, Span<{helper.Parameter}> items) " +
            $"{{\n{Body(dice.Between(1, 3))}return {helper.Result.Cast("hash")};\n}}\n";
    }

    string Body(int size) =>
        $"long hash = 0;\nint fuel = 12;\n{declarations}{new Statements(scope).Sequence(size)}{ending}";

    string FromRow(Scalar type)
    {
        string input = $"row[{dice.Between(0, Inputs.RowLength - 2)}]";
        // A small number's bits are a subnormal, so most are scattered first.
        string bits = dice.Chance(25) ? input : $"{input} * 0x2545F4914F6CDD1D";
        if (type == Scalar.Float && dice.Chance(40)) return type.Cast($"BitConverter.Int32BitsToSingle((int)({bits}))");
        if (type == Scalar.Double && dice.Chance(40)) return type.Cast($"BitConverter.Int64BitsToDouble({bits})");
        return type.IsInteger ? type.Cast(input) : type.Cast($"({type}){input} * ({type})0.3");
    }

    void DeclareLocal(Scalar type, string value)
    {
        string name = dice.NewName("v");
        Declare($"{type} {name} = {value};", name, type, Shape.Place);
    }

    void DeclareStorage(Scalar type)
    {
        string name = dice.NewName("s"), local = scope.Variables.First(variable => variable.Type == type).Name;
        bool inRow = type.IsInteger && type.Primitive; // floats stay out, since the row would show a NaN's bits
        dice.Do(
            (4, () => Declare($"ref {type} {name} = ref {local};", name, type, Shape.Reference)),
            (3, () => DeclareSpan(name, type, $"stackalloc {type}[{dice.Between(5, 6)}]")),
            (1, () => DeclareSpan(name, type, $"new {type}[5]")),
            (1, () =>
                DeclareSpan(name, type, $"[{local}, {type.Literal(dice)}, {local}, default, {type.Literal(dice)}]")),
            (1, () => DeclareSpan(name, type, $"{name}Items", $"Five<{type}> {name}Items = default;")),
            (inRow ? 4 : 0, () =>
                DeclareSpan(name, type, $"MemoryMarshal.Cast<long, {type}>(row).Slice({dice.Between(0, 2)}, 5)")),
            (1, () => Declare($"{type}* {name} = stackalloc {type}[4];", name, type, Shape.Pointer)),
            (3, () =>
                Declare($"Pair<{type}> {name} = new({local}, {type.Literal(dice)});", name, type, Shape.Pair)),
            (1, () => Declare($"Pair<Pair<{type}>> {name} = default;", $"{name}.Second", type, Shape.Pair)),
            (1, () =>
                Declare($"Packed<{type}> {name} = new() {{ Value = {local} }};", $"{name}.Value", type, Shape.Place)),
            (1, () => Declare($"Cell<{type}> {name} = new({local});", $"{name}.Value", type, Shape.Place)),
            (1, () =>
                Declare($"(byte, {type}, short) {name} = (1, {local}, 2);", $"{name}.Item2", type, Shape.Place)),
            (1, () => Declare($"{type}? {name} = {local};", name, type, Shape.Nullable)),
            (1, () => DeclareOverlay(name)));
    }

    void DeclareSpan(string name, Scalar type, string value, string before = "")
    {
        Declare($"{before} Span<{type}> {name} = {value};", name, type, Shape.Span);
        if (dice.Chance(40)) Declare($"scoped Span<{type}> {name}View = {name};", $"{name}View", type, Shape.View);
    }

    void DeclareOverlay(string name)
    {
        Declare($"Overlay {name} = new() {{ Long = row[0] }};", $"{name}.Long", Scalar.Long, Shape.Place);
        foreach (Scalar type in scope.Types)
        {
            string? field =
                type.Name switch { "int" => "Int", "uint" => "UInt", "short" => "Short", "byte" => "Byte", _ => null };
            if (field is not null) scope = scope.With($"{name}.{field}", type, Shape.Place);
        }
    }

    /// <summary>Adds a variable, whose last value goes into the hash.</summary>
    void Declare(string declaration, string name, Scalar type, Shape shape)
    {
        declarations.Append(declaration).Append('\n');
        scope = scope.With(name, type, shape);
        string[] values = shape switch
        {
            Shape.Span or Shape.View or Shape.Pointer => [$"{name}[salt & 3]", $"{name}[{dice.Between(0, 3)}]"],
            Shape.Pair => [$"{name}.First", $"{name}.Second"],
            Shape.Nullable => [$"{name}.GetValueOrDefault()"],
            _ => [name],
        };
        foreach (string value in values) ending.Append($"hash = Mix(hash, {type.Fingerprint(value)});\n");
    }
}
