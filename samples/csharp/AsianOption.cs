// An option that pays the amount by which the mean of a share's weekly prices exceeds the strike.
using Cil2Spv;

readonly record struct AsianOption(double Spot, double Strike, double Rate, double Volatility, int Weeks)
{
    const double Week = 1.0 / 52;

    public static AsianOption Example => new(Spot: 100, Strike: 100, Rate: 0.05, Volatility: 0.2, Weeks: 52);

    public double SumPayoffs(GpuDevice device, long firstPath, long count)
    {
        AsianOption option = this;
        return device.Range(firstPath, count).Select(path => option.Payoff(path)).Sum();
    }

    double Payoff(long path)
    {
        // A path's numbers depend on its index alone, so any device or machine can simulate it.
        var random = new GpuRandom(seed: 42, stream: path);
        double drift = (Rate - Volatility * Volatility / 2) * Week, shock = Volatility * Math.Sqrt(Week);
        double price = Spot, total = 0;
        for (int week = 0; week < Weeks; week++)
        {
            price *= Math.Exp(drift + shock * random.NextGaussian());
            total += price;
        }
        return Math.Max(total / Weeks - Strike, 0) * Math.Exp(-Rate * Weeks * Week);
    }
}
