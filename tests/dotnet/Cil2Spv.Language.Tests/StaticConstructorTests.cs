namespace Cil2Spv.Language.Tests;

// Nothing else may touch these types, and so the CLR cannot be asked first.
public class StaticConstructorTests
{
    [Fact]
    public void ThoseThatTheKernelSetsOffRunBeforeStaticsAreRead()
    {
        int[] results = new int[1];
        TestDevice.For(0, 1, i => results[i] = Counter.Value + Called.Zero() + new Made<int>().Zero + Read.Zero[0]);
        Assert.Equal(111, results[0]);
    }

    private static class Counter
    {
        public static int Value;
    }

    private static class Called
    {
        static Called() => Counter.Value += 1;

        public static int Zero() => 0;
    }

    private sealed class Made<T>
    {
        static Made() => Counter.Value += 10;

        public int Zero { get; }
    }

    private static class Read
    {
        public static readonly int[] Zero = [0];

        static Read() => Counter.Value += 100;
    }
}
