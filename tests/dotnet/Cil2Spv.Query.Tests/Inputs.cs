using System.Diagnostics.Metrics;

namespace Cil2Spv.Query.Tests;

public sealed record Customer(string Name, int Age);

public sealed record Order(Customer Customer, decimal Price);

public static class Inputs
{
    /// <summary>Both sides of a group, of a run of a fold, and of the sizes from which the device takes over.</summary>
    public static readonly int[] Sizes = [0, 1, 32, 33, 129, 1025, 70_001];

    public static int[] Noise(int count, int seed = 1)
    {
        var random = new Random(seed);
        return [.. Enumerable.Range(0, count).Select(_ => random.Next(-1000, 1000))];
    }

    public static Order[] Orders(int count) =>
        [.. Noise(count).Select(value => new Order(new Customer($"n{value}", value % 90), value * 0.25m))];

    /// <summary>How many launches the work makes.</summary>
    public static long CountLaunches(Action work)
    {
        long launches = 0;
        FirstGpu.Synchronize();
        using var listener = new MeterListener();
        listener.InstrumentPublished = (instrument, _) =>
        {
            if (instrument.Name == "cil2spv.launches")
            {
                listener.EnableMeasurementEvents(instrument);
            }
        };
        listener.SetMeasurementEventCallback<long>((_, count, _, _) => Interlocked.Add(ref launches, count));
        listener.Start();
        work();
        FirstGpu.Synchronize();
        return launches;
    }
}
