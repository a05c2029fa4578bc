namespace Differential.Generator;

/// <summary>
/// Writes a kernel over four arrays, spans or buffers, and the glue that the runner's ArrayCase calls. It reads a and b
/// anywhere. In c and o it touches only the work item's own cells, and in c not the last of several, so it has no race
/// even when c is o, or o moved on by one element.
/// </summary>
/// <remarks>
/// The glue's array s holds an Extent's numbers. A kernel calls them n (End), h (Rows), p (Pitch), k (Steps), d (Shift)
/// and trap.
/// </remarks>
sealed class ArrayKernelGenerator
{
    enum Form { NamedOnSpans, NamedOnBuffers, LambdaOnArrays, LambdaOnBuffers, LambdaOnGrids }

    readonly Dice dice;
    readonly Element element;
    readonly Form form;
    readonly int rank, cells;

    /// <summary>The chance, in percent, of what keeps checks in place and work items apart.</summary>
    readonly int wildness;

    /// <summary>Whether work items at the edges return at once, so that the others may read their neighbours.</summary>
    readonly bool skipsEdges;

    /// <summary>The counters of the loops around: from 0 to k, and from -1 to 1.</summary>
    readonly List<string> counters = [], offsets = [];

    ArrayKernelGenerator(int seed)
    {
        dice = new(seed);
        element = dice.Pick(Element.All);
        rank = dice.Between(1, 2);
        form = (Form)dice.Between(0, rank == 2 ? 4 : 3);
        cells = dice.Pick(1, 1, 1, 1, 2, 3, 4);
        wildness = dice.Pick(0, 0, 0, 10, 30);
        skipsEdges = dice.Chance(20);
    }

    bool IsNamed => form is Form.NamedOnSpans or Form.NamedOnBuffers;
    string Sum => element.Arithmetic;

    public static string Generate(int seed) => new ArrayKernelGenerator(seed).Write();

    string Write()
    {
        string data = form switch
        {
            Form.NamedOnSpans => $"ArraySegment<{element.Name}>",
            Form.LambdaOnArrays => $"{element.Name}[]",
            Form.LambdaOnGrids => $"{element.Name}[,]",
            _ => $"GpuBuffer<{element.Name}>",
        };
        string input = IsNamed ? $"ReadOnlySpan<{element.Name}>" : data;
        string output = IsNamed ? $"Span<{element.Name}>" : data;
        bool isLong = form == Form.LambdaOnBuffers && rank == 1 && dice.Chance(50);
        string indices = rank == 2 ? "y, x" : "x";
        string arrays =
            string.Join(", ", "abco".Select(name => form == Form.NamedOnSpans ? $"{name}.AsSpan()" : $"{name}"));
        string call = $"Subject.Run({indices}, n, h, p, k, d, trap, {arrays})";
        string launch =
            IsNamed ? $"device.Run({(rank == 2 ? "h, n" : "n")}, n, h, p, k, d, trap, {arrays})"
            : rank == 2 ? $"device.For2D(h, n, (y, x) => {call})"
            : $"device.For({(isLong ? "(long)" : "")}s[0], n, x => {call})";
        string unpack = $"int n = s[1], h = s[2], p = s[3], k = s[4], d = s[5], trap = s[6]; " +
            $"{data} a = data[0], b = data[1], c = data[2], o = data[3];";
        string step = form == Form.NamedOnBuffers
            ? call.Replace("a, b, c, o", "a.AsSpan(), b.AsSpan(), c.AsSpan(), o.AsSpan()")
            : call;
        return $$"""
            using System.Collections.Generic;
            using Cil2Spv;
            {{element.Declaration}}
            public static class Subject
            {
                {{(IsNamed ? $"[GpuKernel(Rank = {rank})]" : "")}}
                public static void Run({{(rank == 2 ? "int y, " : "")}}{{(isLong ? "long" : "int")}} x,
                    int n, int h, int p, int k, int d, int trap, {{input}} a, {{input}} b, {{output}} c, {{output}} o)
                {
                    {{Body()}}
                }
            }
            public static class Glue
            {
                public const int Rank = {{rank}}, Cells = {{cells}};
                public const bool TakesFirst = {{(rank == 1 && !IsNamed ? "true" : "false")}};
                public static void Step(int y, int x, int[] s, List<{{data}}> data) { {{unpack}} {{step}}; }
                public static void Launch(GpuDevice device, int[] s, List<{{data}}> data) { {{unpack}} {{launch}}; }
            }
            """;
    }

    string Body()
    {
        string edges = dice.Pick("x < 1 || x >= n - 1", "x == 0 || x == n - 1");
        if (rank == 2) edges += dice.Pick(" || y < 1 || y >= h - 1", " || y == 0 || y == h - 1");
        string column = dice.Pick("x", "x", "x", "x", "x + d", "x + d", "n - 1 - x");
        string cell = rank == 1 ? "column" : dice.Chance(85) ? "y * p + column" : "column * h + y";
        return $"""
            {(skipsEdges ? $"if ({edges}) return;" : "")}
            var column = {column};
            var cell = {cell};
            {Sum} sum = {dice.Between(0, 2)}, other = 1;
            {dice.Repeat(0, 2, () => Statement(2))}
            {(dice.Chance(60) ? StoreAll() : Store())}
            {dice.Repeat(0, 1, () => dice.Chance(40) ? Statement(1) : "")}
            """;
    }

    // ---- Statements

    string Statement(int depth) => dice.Weighted(
        (8, () => $"{dice.Pick("sum", "sum", "other")} += {Value(2)};\n"),
        (2, () => $"sum = sum * {(element.IsFloating ? "0.75f" : "3")} + {Value(1)};\n"),
        (3, Store),
        (counters.Count > 0 ? 14 : 1, Accumulate),
        (counters.Count > 0 ? 4 : 0, KeepGreatest),
        (depth > 0 ? 5 : 0, () => Loop(counters, name => dice.Pick(
            $"{name} = 0; {name} < k; {name}++", $"{name} = 0; {name} < k; {name}++",
            $"{name} = k - 1; {name} >= 0; {name}--", $"{name} = 0; {name} < k; {name} += 2",
            dice.Chance(2 * wildness)
                ? $"{name} = {dice.Pick("0", "(int)x % 3")}; " +
                    $"{name} < {dice.Pick("x % 4", $"((int){Read()} & 7)")}; {name}++"
                : $"{name} = 0; {name} <= k - 2; {name}++"),
            depth)),
        (depth > 0 ? 4 : 0, () => Loop(offsets, name => $"{name} = -1; {name} <= 1; {name}++", depth)),
        (depth > 0 ? 3 : 0, () => $"if ({Condition()}) {{ {Statement(depth - 1)} }}\n"),
        (wildness / 10, () => dice.Pick(
            "if (x == trap) throw new InvalidOperationException();\n", "sum += (int)(100 / (x - trap));\n",
            "sum += checked((int)x + d) & 7;\n", $"if ({Condition()}) return;\n")));

    string Loop(List<string> names, Func<string, string> header, int depth)
    {
        string name = dice.NewName("j"), head = header(name);
        names.Add(name);
        string body = dice.Repeat(1, 2, () => Statement(depth - 1));
        names.Remove(name);
        return $"for (int {head}) {{ {body} }}\n";
    }

    string Condition() => dice.Chance(2 * wildness)
        ? dice.Pick($"{Read()} > {Read()}", "x % 3 == 0", "(x & 4) != 0", "sum > other")
        : dice.Pick("k > 6", "x > 0", "x < n - 2", "x >= k", rank == 2 ? "y > 1 && y < h - 1" : "x + 1 < n");

    string Accumulate()
    {
        (string name, string type) = dice.Pick(element.Fields);
        string alias = dice.Chance(60) ? $" + {Own("c", 0)}{name} / 16" : "";
        return $"{Own("o", dice.Between(0, Math.Min(1, cells - 1)))}{name} += ({type})({Read()} * {Read()}{alias});\n";
    }

    string KeepGreatest()
    {
        string field = dice.Pick(element.Fields).Name, own = Own() + field, input = Input() + field;
        return $"if ({input} > {own}) {own} = {input};\n";
    }

    string Store() => Store(Own());

    string StoreAll() => string.Concat(Enumerable.Range(0, cells).Select(cell => Store(Own("o", cell))));

    string Store(string place)
    {
        (string name, string type) = dice.Pick(element.Fields);
        if (dice.Chance(10)) return $"{place} = {Input()};\n";
        if (!element.IsStruct || dice.Chance(30)) return $"{place}{name} = ({type})(sum + {Value(1)});\n";
        IEnumerable<string> fields = element.Fields.Select(one => $"{one.Name[1..]} = ({one.Type})(sum + {Value(0)})");
        return $"{place} = new Cell {{ {string.Join(", ", fields)} }};\n";
    }

    // ---- Values

    // Only inputs are multiplied, so floats stay finite.
    string Value(int depth) => dice.Weighted(
        (8, Read),
        (2, () => $"{Own()}{dice.Pick(element.Fields).Name}" + (counters.Count + offsets.Count > 0 ? " / 16" : "")),
        (1, () => $"({Sum})({dice.Pick("x", "k", "other / 16", rank == 2 ? "y" : "n")})"),
        (depth > 0 ? 5 : 0, () => $"{Read()} * {Read()}"),
        (depth > 0 ? 5 : 0, () => $"({Value(depth - 1)} {dice.Pick("+", "-")} {Value(depth - 1)})"),
        (depth > 0 ? 1 : 0, () => $"Math.{dice.Pick("Min", "Max")}(({Sum}){Read()}, ({Sum}){Read()})"),
        (depth > 0 ? 1 : 0, () => $"({Condition()} ? ({Sum}){Read()} : 1)"),
        (depth > 0 ? 1 : 0, () => $"{Read()} / (k + 1)"));

    string Read() => Input() + dice.Pick(element.Fields).Name;

    string Own() =>
        dice.Chance(50) ? Own("o", dice.Between(0, cells - 1)) : Own("c", dice.Between(0, Math.Max(0, cells - 2)));

    string Own(string array, int cell) =>
        form == Form.LambdaOnGrids ? $"{array}[y, column * {cells} + {cell}]" : $"{array}[cell * {cells} + {cell}]";

    string Input()
    {
        string array = dice.Pick("a", "b"), column = Index("x", "n");
        if (rank == 1 && counters.Count > 0 && dice.Chance(50))
        {
            string counter = dice.Pick(counters);
            string index = dice.Pick(counter, $"x * k + {counter}", $"{counter} * p + {column}", $"x + {counter}");
            return $"{array}[{index}]";
        }
        if (rank == 1)
            return $"{array}[{(dice.Chance(15) ? $"{dice.Between(2, 4)} * x + {dice.Between(0, 3)}" : column)}]";
        string row = Index("y", "h");
        if (dice.Chance(8)) (row, column) = (column, row);
        return form == Form.LambdaOnGrids ? $"{array}[{row}, {column}]" : $"{array}[({row}) * p + {column}]";
    }

    string Index(string index, string extent)
    {
        string offset = offsets.Count > 0 ? dice.Pick(offsets) : dice.Pick("-1", "1");
        return dice.Weighted(
            (10, () => index),
            (2, () => $"{index} + d"),
            (2, () => $"{index} + {dice.Between(1, 2)}"),
            (1, () => $"{extent} - 1 - {index}"),
            (1, () => dice.Pick($"{index} / 2", $"({index} & 7)", $"({index} + 1) % {extent}", "2")),
            (counters.Count > 0 && rank == 2 ? 12 : 0, () => dice.Pick(counters)),
            (skipsEdges ? 10 : 0, () => $"{index} + {offset}"),
            (offsets.Count > 0 ? 16 : 2, () => dice.Pick(
                $"Math.Clamp({index} + {offset}, 0, {extent} - 1)",
                $"Math.Min(Math.Max({index} + 2 * {offset}, 0), {extent} - 1)",
                $"({index} + {offset} + {extent}) % {extent}", $"{index} + {offset} + 1")),
            (wildness / 5, () => IndexFromData(index, extent)));
    }

    string IndexFromData(string index, string extent)
    {
        string place = rank == 1 ? "x" : form == Form.LambdaOnGrids ? "y, x" : "y * p + x";
        string near = counters.Count > 0 ? $" + {dice.Pick(counters)}" : "";
        string data = $"(int){dice.Pick("a", "b")}[{place}{near}]{dice.Pick(element.Fields).Name}";
        return dice.Pick(
            $"({data} & 3)", $"Math.Abs({data} % 5)", $"Math.Clamp({data}, 0, {extent} - 1)", $"{index} * d + {index}");
    }
}
