namespace CompilerBench;

/// <summary>A program that can be made in any size, and the sizes at which it is measured.</summary>
/// <param name="Members">The members of a static class, for a size.</param>
sealed record Input(string Name, int[] Sizes, Func<int, string> Members);

/// <summary>The programs that the compiler is timed on.</summary>
static class Inputs
{
    static readonly int[] KernelCounts = [1, 100, 1000], StatementCounts = [1000, 10000], Depths = [100, 1000];
    static readonly int[] Branches = [300, 3000];

    /// <summary>Many copies of one small kernel, each with a constant of its own.</summary>
    public static Input[] SmallKernels =>
    [
        Copies("saxpy", "", "int i, float a, ReadOnlySpan<float> x, Span<float> y", "y[i] = a * x[i] + y[i] + #;"),
        Copies("mandelbrot", "Rank = 2", "int y, int x, int n, float step, Span<int> counts", """
            float a = x * step - #, b = y * step, p = 0, q = 0;
            int k = 0;
            for (; k < 1000 && p * p + q * q < 4; k++) (p, q) = (p * p - q * q + a, 2 * p * q + b);
            counts[y * n + x] = k;
            """),
        Copies("math", "", "int i, ReadOnlySpan<float> x, Span<float> y",
            "y[i] = MathF.Exp(-x[i] / #) * MathF.Sqrt(x[i]) + MathF.Log(x[i]);"),
        Copies("product", "Rank = 2",
            "int y, int x, int n, ReadOnlySpan<float> a, ReadOnlySpan<float> b, Span<float> c", """
            float sum = #;
            for (int k = 0; k < n; k++) sum += a[y * n + k] * b[k * n + x];
            c[y * n + x] = sum;
            """),
        Copies("stencil", "Rank = 2", "int y, int x, int h, int w, ReadOnlySpan<float> a, Span<float> b", """
            if (y < 1 || x < 1 || y >= h - 1 || x >= w - 1) return;
            int at = y * w + x;
            b[at] = a[at - w] + a[at - 1] + a[at + 1] + a[at + w] - # * a[at];
            """),
        new("lambdas", KernelCounts, count => Repeat(count, k =>
            $"public static void M{k}(float[] a, float[] b, float[] c) => " +
            $"Gpu.For(0, c.Length, i => c[i] = a[i] * {k} + b[i]);")),
    ];

    /// <summary>One kernel with many statements.</summary>
    public static Input[] LongKernels =>
    [
        Statements("arithmetic", k => $"s = s * {2 * k + 3} + (t >> {k % 7 + 1}); t ^= s + {k};", statements: 2),
        Statements("floats", k => $"f = f / (f + {k}) + MathF.Sqrt(f);"),
        Statements("accesses", k => $"y[i + {k}] = x[i + {k}] + x[s + {k}];"),
        Statements("gathers", k => $"s += x[s ^ {k}];"),
        Statements("ifs", k => $"if (x[i] > s + {k}) y[t] = s++;", statements: 2),
        Statements("returns", k => $"if ((s = s * 3 + x[{k}]) == {k}) return;", statements: 2),
        Statements("loops", k => $"for (int j = 0; j < t; j++) s += x[j + {k}];", statements: 2),
        Statements("calls", k => $"s = Step{k}(s, x);",
            k => $"static int Step{k}(int s, ReadOnlySpan<int> x) => s < {k} ? x[s] : Math.Max(s, x[{k}]);"),
        new("switch", StatementCounts, count =>
            Kernel($"switch (t) {{ {Repeat(count / 2, k => $"case {k}: s = x[s + {k}]; break;")} }}")),
        new("locals", StatementCounts, count => Kernel(
            Repeat(count / 3, k => $"int v{k} = s ^ {k};") +
            $"for (int j = 0; j < t; j++) {{ {Repeat(count / 3, k => $"v{k} = v{k} * 3 + j;")} }}" +
            Repeat(count / 3, k => $"s += v{k};"))),
        Statements("try",
            k => $"try {{ s += x[s + {k}]; }} catch (IndexOutOfRangeException) {{ s--; }} finally {{ t++; }}",
            statements: 4),
        Statements("objects", k => $"var o{k} = new Box {{ Value = s }}; s = o{k}.Value * 3 + {k};",
            k => k == 0 ? "sealed class Box { public int Value; }" : "", statements: 2),
    ];

    /// <summary>One kernel whose code nests deeply.</summary>
    public static Input[] DeepKernels =>
    [
        new("nested ifs", Depths, depth =>
            Kernel(Repeat(depth, k => $"if (x[{k}] > s) {{ y[{k}] = s;") + Repeat(depth, _ => "s++; }"))),
        new("nested loops", Depths, depth =>
            Kernel(Repeat(depth, k => $"for (int j{k} = 0; j{k} < t; j{k}++)") + "s += x[s];")),
        new("nested searches", Depths, depth =>
            Kernel(Repeat(depth, k => $"for (int j{k} = 0; j{k} < t; j{k}++) {{ if (x[s + j{k}] < 0) goto Found;") +
                Repeat(depth, k => $"s += j{depth - 1 - k}; }}") + "Found:")),
        new("nested try", Depths, depth =>
            Kernel(Repeat(depth, k => $"try {{ s += x[s + {k}];") +
                Repeat(depth, k => $"}} finally {{ y[{k}] = s; }}"))),
        Chain("call chain", statements: 1),
        Chain("call chain of long methods", statements: 50),
        new("chain of delegates", [9, 90], depth => Kernel("Func<int, int> g0 = v => v;" +
            Repeat(depth, k => $"Func<int, int> g{k + 1} = Wrap{k}(g{k});") + $"s = g{depth}(s);") +
            Repeat(depth, k => $"static Func<int, int> Wrap{k}(Func<int, int> g) => v => g(v * v + {k}) ^ v;")),
        new("query steps", [9, 90], count => "public static int Run(int[] values) => values.AsGpu()" +
            Repeat(count, k => $".Select(v => v * v + {k})") + ".Count(v => v > 0);"),
    ];

    /// <summary>One kernel in which many branches bring many variables to one place.</summary>
    public static Input[] TangledKernels =>
    [
        new("loop exits", Branches, count => Kernel("for (int j = 0; j < t; j++) {" + Repeat(count, k =>
            $"int v{k} = x[s + {k}]; if (v{k} < j) {{ y[{k}] = v{k}; s += {k}; break; }} s ^= v{k};") + "}")),
        new("loop returns", Branches, count => Kernel("for (int j = 0; j < t; j++) {" + Repeat(count, k =>
            $"s = s * 3 + x[j + {k}]; if (s == {k}) {{ y[{k}] = s; return; }}") + "}")),
        new("gotos", Branches, count => Kernel(Repeat(count, k =>
            $"L{k}: s = s * 3 + x[{k}]; if ((s & 3) == 0) goto L{(7919 * k + 13) % count};"))),
        new("forward gotos", Branches, count => Kernel(Repeat(count, k =>
            $"L{k}: s = s * 3 + x[{k}]; if ((s & 3) == 0) goto L{k + 1 + 7919 * k % (count - k)};") + $"L{count}:")),
        new("state machine", Branches, count => Kernel("while (t > 0) switch (t) {" + Repeat(count, k =>
            $"case {k}: s += x[s]; if (s > {k}) goto case {(31 * k + 7) % count}; t = x[{k}]; break;") + "}")),
        new("kept objects", Depths, count => Kernel(Repeat(count, k =>
            $"Box o{k} = new(); for (int j = 0; j < t; j++) if (x[j] > o{k}.Value) o{k} = new() {{ Value = j }};" +
            $"s += o{k}.Value;")) + "sealed class Box { public int Value; }"),
        new("merging variables", Branches, count => Kernel(Repeat(count, k => $"int v{k} = s ^ {k};") +
            $"switch (t) {{ {Repeat(count, k => $"case {k}: v{k} = x[s]; break;")} }}" +
            Repeat(count, k => $"s = s * 3 + v{k};"))),
        new("variables at breaks", Branches, count => Kernel(Repeat(count, k => $"int v{k} = s ^ {k};") +
            $"for (int j = 0; j < t; j++) {{ {Repeat(count, k => $"if ((v{k} += x[j]) == {k}) break;")} }}" +
            Repeat(count, k => $"s = s * 3 + v{k};"))),
        new("variables in a handler", Branches, count => Kernel(Repeat(count, k => $"int v{k} = 0;") +
            $"try {{ {Repeat(count, k => $"v{k} = x[s + {k}];")} }} catch (IndexOutOfRangeException) {{ t++; }}" +
            Repeat(count, k => $"s = s * 3 + v{k};"))),
    ];

    /// <summary>One kernel in an assembly of about this many megabytes.</summary>
    public static Input LargeAssembly => new("large assembly", [1, 10], megabytes => Kernel("s += x[i];") +
        Repeat(megabytes * 140, type => $"public class C{type} {{ readonly List<int> items = []; " + Repeat(25, k =>
            $"public int Method{type}_{k}(int a, string b) {{ items.Add(a); " +
            "foreach (int item in items) if (item > b.Length) a += Math.Max(item, b.IndexOf('x')); " +
            $"return {(k > 0 ? $"Method{type}_{k - 1}(a, b.Trim())" : "a")} + " +
            $"items.FindIndex(item => item > {k}); }}") + "}"));

    /// <summary>Programs that are beyond a limit.</summary>
    public static Input[] Refused =>
    [
        Tree("doubling calls", "s * 3 + 1"),
        Tree("doubling branches", "x[s] > 0 ? x[s + 1] : s"),
        new("growing generics", [1], _ => Kernel("s = Grow<int>(s);") +
            "static int Grow<T>(int s) => s > 0 ? Grow<(T, int)>(s - 1) : 0;"),
        new("forking generics", [1], _ => Kernel("s = Fork<int>(s);") +
            "struct A<T>; struct B<T>; " +
            "static int Fork<T>(int s) => s > 0 ? Fork<A<T>>(s - 1) + Fork<B<T>>(s - 2) : 0;"),
        new("doubling generics", [40], depth => Kernel("s = F0<int>(s);") + "struct A<T>; struct B<T>;" +
            Repeat(depth, k => $"static int F{k}<T>(int s) => " +
                $"{(k + 1 < depth ? $"F{k + 1}<A<T>>(s) + F{k + 1}<B<T>>(s)" : "0")};")),
        new("references to variables", [10000], count => Kernel("ref int r = ref s;" + Repeat(count, k =>
            $"int v{k} = {k}; if (x[i] == {k}) r = ref v{k};") + "r++; s += r;")),
        new("accesses through references", [3000], count => Kernel("ref int r = ref s;" + Repeat(count, k =>
            $"int v{k} = {k}; if (x[i] == {k}) r = ref v{k}; s += r;"))),
        new("linked objects", [300], count => Kernel("Node n = null;" + Repeat(count, _ => "n = Wrap(n, s++);") +
            Repeat(count, _ => "n = Unwrap(n, ref s);")) + "sealed class Node { public Node Next; public int Value; }" +
            "static Node Wrap(Node n, int s) {" + Repeat(100, _ => "n = new() { Next = n, Value = s };") +
            "return n; }" +
            $"static Node Unwrap(Node n, ref int s) {{ {Repeat(100, _ => "s += n.Value; n = n.Next;")} return n; }}"),
        new("doubling structs", [28], depth =>
            Kernel($"S{depth} a = default; S{depth} b = a; " +
                $"s += System.Runtime.CompilerServices.Unsafe.As<S{depth}, int[]>(ref b).Length;") +
            "public struct S0 { public int Value; }" +
            Repeat(depth, k => $"public struct S{k + 1} {{ public S{k} Left, Right; }}")),
    ];

    public static string Repeat(int count, Func<int, string> line) =>
        string.Concat(Enumerable.Range(0, count).Select(k => line(k) + "\n"));

    static string Kernel(string body) => $$"""
        [GpuKernel]
        public static void Run(int i, int t, ReadOnlySpan<int> x, Span<int> y)
        {
            int s = i;
            float f = i;
            {{body}}
            y[i] = s + t + (int)f;
        }

        """;

    static Input Copies(string name, string options, string parameters, string body) =>
        new(name, KernelCounts, count => Repeat(count, k =>
            $"[GpuKernel({options})] public static void K{k}({parameters}) {{ {body.Replace("#", $"{k + 3}")} }}"));

    static Input Statements(
        string name, Func<int, string> line, Func<int, string>? helper = null, int statements = 1) =>
        new(name, StatementCounts, count =>
            Kernel(Repeat(count / statements, line)) + Repeat(count / statements, helper ?? (_ => "")));

    static Input Chain(string name, int statements) => new(name, [19, 190], depth =>
        Kernel("s = F0(s, x);") + Repeat(depth, k => $"static int F{k}(int s, ReadOnlySpan<int> x) {{" +
            Repeat(statements, line => $"s = s * 3 + x[s + {line}];") +
            $"return {(k + 1 < depth ? $"F{k + 1}(s + {k}, x) ^ s" : "s")}; }}"));

    static Input Tree(string name, string leaf) => new(name, [40], depth => Kernel("s = F0(s, x);") +
        Repeat(depth, k => $"static int F{k}(int s, ReadOnlySpan<int> x) => " +
            $"{(k + 1 < depth ? $"F{k + 1}(F{k + 1}(s, x), x)" : leaf)};"));
}
