// Prices an option by simulating many paths of a share's price. The query that does it is in AsianOption.cs.
using Cil2Spv;

static class MonteCarlo
{
    public static void Run(bool small)
    {
        int paths = small ? 10_000 : 2_000_000;
        AsianOption option = AsianOption.Example;

        double price = 0, expected = 0;
        Clock.Time("first run", () => price = option.SumPayoffs(Gpu.Default, 0, paths) / paths);
        Clock.Time("second run", () => price = option.SumPayoffs(Gpu.Default, 0, paths) / paths);
        Clock.Time("the same C# on the CPU", () => expected = option.SumPayoffs(Gpu.Cpu, 0, paths) / paths);
        Console.WriteLine($"The option is worth {price:F4}, by {paths:N0} paths.");
        Check.Close(price, expected);
    }
}
