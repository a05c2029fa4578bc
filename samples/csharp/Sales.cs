// Reports revenue in decimal from a cube of units sold, without blocking the caller. It is right to the cent.
using Cil2Spv;

static class Sales
{
    static readonly string[] Regions = ["North", "East", "South", "West"];

    public static async Task RunAsync(bool small)
    {
        int stores = small ? 20 : 400, products = small ? 20 : 500, days = small ? 30 : 365;
        var random = new Random(1);
        decimal[] prices = [.. Enumerable.Range(0, products).Select(_ => random.Next(99, 9999) / 100m)];
        var units = new byte[stores, days, products];
        for (int store = 0; store < stores; store++)
            for (int day = 0; day < days; day++)
                for (int product = 0; product < products; product++)
                    units[store, day, product] = (byte)random.Next(20);

        decimal[] revenue = await ReportAsync(Gpu.Default, units, prices);
        foreach ((string region, decimal total) in Regions.Zip(revenue))
            Console.WriteLine($"{region,-6} {total,20:N2}");
        Check.Same(revenue, await ReportAsync(Gpu.Cpu, units, prices));
    }

    static async Task<decimal[]> ReportAsync(GpuDevice device, byte[,,] units, decimal[] prices)
    {
        var lines = new (int Region, decimal Revenue)[units.GetLength(0) * prices.Length];
        await device.ForAsync(0, lines.Length, i =>
        {
            (int store, int product) = Math.DivRem(i, prices.Length);
            decimal revenue = 0;
            for (int day = 0; day < units.GetLength(1); day++)
                revenue += Charge(units[store, day, product], prices[product]);
            lines[i] = (store % Regions.Length, revenue);
        });
        return lines.AsGpu(device).SumBy(Regions.Length, line => line.Region, line => line.Revenue);
    }

    static decimal Charge(int count, decimal price) => Math.Round(count * price * (count >= 10 ? 0.925m : 1m), 2);
}
