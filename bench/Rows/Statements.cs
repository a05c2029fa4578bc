namespace Bench.Rows;

/// <summary>What single operations on floats cost: each work item repeats one statement on its own value.</summary>
static class Statements
{
    const int Repeats = 256;
    const float Argument = 1.7f;

    public interface IStatement
    {
        /// <summary>The next x. Only x changes in the loop, and the argument is the same for all work items.</summary>
        static abstract float Next(float x, float y, float argument);
    }

    public static IEnumerable<Row> Rows(Machine machine) =>
    [
        RowOf<Choice>(machine, "x < y ? x + 3 : x - y", yScale: 1f / 64),
        RowOf<ByConstant>(machine, "x / 1.7f + 1"),
        RowOf<Fused>(machine, "MathF.FusedMultiplyAdd(x, y, y)", yScale: 1f / 64),
        RowOf<Root>(machine, "MathF.Sqrt(x) + y"),
        RowOf<ByArgument>(machine, "x / argument + 1"),
        RowOf<Reciprocal>(machine, "1 / x + 1"),
        RowOf<Quotient>(machine, "y / x + 1"),
        RowOf<Exponential>(machine, "MathF.Exp(-x)"),
        RowOf<Logarithm>(machine, "MathF.Log(x) + y"),
    ];

    static Row RowOf<T>(Machine machine, string text, float yScale = 1) where T : struct, IStatement =>
        new($"Statements: `x = {text}`", () => CompareWithFastMath<T>(machine, yScale)) { OnRequest = true };

    static Result CompareWithFastMath<T>(Machine machine, float yScale) where T : struct, IStatement
    {
        GpuDevice gpu = machine.Ours;
        int n = machine.Size(1 << 22, 1 << 12);
        float[] starts = Data.Noise(n, 1, low: 5, high: 30);
        using GpuBuffer<float> input = gpu.Upload<float>(starts), output = gpu.Allocate<float>(n);
        double strict = Time(() => gpu.RepeatStrictly<T>(n, yScale, Argument, input, output));
        double fast = Time(() => gpu.RepeatFast<T>(n, yScale, Argument, input, output));
        return new(strict, "FastMath", fast);

        double Time(Action launch)
        {
            launch();
            float[] results = output.ToArray();
            Data.Verify(
                Data.Samples(n).All(i => Data.Near(Repeat<T>(starts[i], yScale, Argument), results[i], 1e-3)),
                "cil2spv");
            return Clock.Kernel(launch, gpu.Synchronize, Clock.Briefly);
        }
    }

    [GpuKernel]
    public static void RepeatStrictly<T>(int i, float yScale, float argument, ReadOnlySpan<float> starts,
        Span<float> results) where T : struct, IStatement =>
        results[i] = Repeat<T>(starts[i], yScale, argument);

    [GpuKernel(FastMath = true)]
    public static void RepeatFast<T>(int i, float yScale, float argument, ReadOnlySpan<float> starts,
        Span<float> results) where T : struct, IStatement =>
        results[i] = Repeat<T>(starts[i], yScale, argument);

    static float Repeat<T>(float x, float yScale, float argument) where T : struct, IStatement
    {
        float y = x * yScale;
        for (int step = 0; step < Repeats; step++) x = T.Next(x, y, argument);
        return x;
    }

    struct Choice : IStatement
    {
        public static float Next(float x, float y, float argument) => x < y ? x + 3 : x - y;
    }

    struct ByConstant : IStatement
    {
        public static float Next(float x, float y, float argument) => x / 1.7f + 1;
    }

    struct Fused : IStatement
    {
        public static float Next(float x, float y, float argument) => MathF.FusedMultiplyAdd(x, y, y);
    }

    struct Root : IStatement
    {
        public static float Next(float x, float y, float argument) => MathF.Sqrt(x) + y;
    }

    struct ByArgument : IStatement
    {
        public static float Next(float x, float y, float argument) => x / argument + 1;
    }

    struct Reciprocal : IStatement
    {
        public static float Next(float x, float y, float argument) => 1 / x + 1;
    }

    struct Quotient : IStatement
    {
        public static float Next(float x, float y, float argument) => y / x + 1;
    }

    struct Exponential : IStatement
    {
        public static float Next(float x, float y, float argument) => MathF.Exp(-x);
    }

    struct Logarithm : IStatement
    {
        public static float Next(float x, float y, float argument) => MathF.Log(x) + y;
    }
}
