namespace CompilerBench;

/// <summary>Kernels around the limits on operations, of each kind that lowering expands in a way of its own.</summary>
static class HugeInputs
{
    const string Division = "u = u / (u | #) ^ u;", If = "if (x[i] > s) y[t] = s++;";
    const string Loop = "for (int j = 0; j < t; j++) s = x[s];";
    const string Copy = "Unsafe.WriteUnaligned(ref Unsafe.Add(ref local, (nint)w), " +
        "w = Unsafe.ReadUnaligned<long>(ref Unsafe.Add(ref local, (nint)w + 1)));";

    /// <summary>Each is within 10% of a limit.</summary>
    public static Input[] Accepted =>
    [
        Repeated("largest arithmetic", 190000, "s = s * # ^ t;"),
        Repeated("largest floats", 190000, "f = MathF.Sqrt(f / t);"),
        Repeated("largest divisions", 29600, Division),
        Repeated("largest constant divisions", 59200, "w = w / # ^ w;"),
        Repeated("largest accesses", 26800, "y[s] = s = x[s];"),
        Repeated("largest unaligned loads", 12400, "w = Unsafe.ReadUnaligned<long>(ref Unsafe.Add(ref b, (nint)w));"),
        Repeated("largest unaligned stores", 22800, "Unsafe.WriteUnaligned(ref Unsafe.Add(ref b, (nint)w), ++w);"),
        Repeated("largest local copies", 2800, Copy),
        Repeated("largest atomics", 16400, "f = Atomic.Add(ref Unsafe.As<byte, float>(ref b), f);"),
        Repeated("largest ifs", 22800, If),
        Repeated("largest loops", 17200, Loop),
        Repeated("largest exits", 19200, "s = x[s]; if (s == t) { y[s] = t; goto End; }"),
        Repeated("largest handlers", 39000, "try { s = x[s]; } catch (IndexOutOfRangeException) { s--; }"),
        Repeated("largest barriers", 22800, "Workgroup.Barrier(); s = x[s];"),
    ];

    /// <summary>Each has nearly as many operations as a kernel may, and is refused only in lowering.</summary>
    public static Input[] Refused =>
    [
        Repeated("too many divisions", 76000, Division),
        Repeated("too many local copies", 95000, Copy),
        Repeated("too many loops", 32000, Loop),
        Repeated("too much local memory", 30000, If, "Span<int> m = stackalloc int[64]; m[s] = t; s = m[t];"),
    ];

    // Roslyn is slow on huge methods, so the kernel calls one of 100 statements many times.
    static Input Repeated(string name, int statements, string statement, string first = "") =>
        new(name, [statements], count => $$"""
            [GpuKernel(GroupSize = [64])]
            public static void Run(int i, int t, ReadOnlySpan<int> x, Span<int> y, Span<byte> bytes)
            {
                (int s, float f, long w, ulong u) = (i, i, x[i], (ulong)x[t]);
                Span<byte> local = stackalloc byte[64];
                {{Inputs.Repeat(count / 100, _ =>
                    "Part(i, t, ref s, ref f, ref w, ref u, x, y, ref bytes[0], ref local[0]);")}}
                y[i] = s + (int)f + (int)w + (int)u;
            }

            static void Part(int i, int t, ref int s0, ref float f0, ref long w0, ref ulong u0, ReadOnlySpan<int> x,
                Span<int> y, ref byte b, ref byte local)
            {
                var (s, f, w, u) = (s0, f0, w0, u0);
                {{first}}
                {{Inputs.Repeat(100, k => statement.Replace("#", $"{2 * k + 3}"))}}
                End: (s0, f0, w0, u0) = (s, f, w, u);
            }

            """);
}
