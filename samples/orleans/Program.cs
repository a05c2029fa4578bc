// Spreads the Monte Carlo job over two Orleans silos, stops one midway, and still gets a single machine's result.
// Both silos live in this process, on 127.0.0.1. In a real cluster each is a machine with a GPU.
using System.Net;
using System.Net.Sockets;
using Cil2Spv;
using Microsoft.Extensions.DependencyInjection;
using Microsoft.Extensions.Hosting;
using Orleans.Configuration;
using OrleansSample;

const int Batches = 64;
using var deadline = new CancellationTokenSource(TimeSpan.FromMinutes(2));

(int firstPort, int secondPort) = FindFreePorts();
using IHost first = await StartSiloAsync("first", firstPort), second = await StartSiloAsync("second", secondPort);
while (first.Services.GetRequiredService<ISiloStatusOracle>().GetApproximateSiloStatuses(onlyActive: true).Count < 2)
    await Task.Delay(20, deadline.Token);

IGrainFactory grains = first.Services.GetRequiredService<IGrainFactory>();
var results = new (double Sum, string Silo)[Batches];
var options = new ParallelOptions { MaxDegreeOfParallelism = 4, CancellationToken = deadline.Token };
await Parallel.ForAsync(0, Batches, options, async (index, cancel) =>
{
    Task stopping = index == Batches / 2 ? second.StopAsync(cancel) : Task.CompletedTask;
    results[index] = await RunBatchAsync(index, cancel);
    await stopping;
});
await first.StopAsync(deadline.Token);

foreach ((string silo, int count) in results.CountBy(result => result.Silo))
    Console.WriteLine($"The {silo} silo ran {count} batches on {Gpu.Default.Name}.");

// Adding in the order of the batches gives the same rounding wherever they ran.
double total = results.Sum(result => result.Sum), alone = SumAlone(Gpu.Default), onCpu = SumAlone(Gpu.Cpu);
const int Paths = Batches * Batch.Paths;
Console.WriteLine($"Cluster: {total / Paths}; one machine: {alone / Paths}; its CPU: {onCpu / Paths}");
bool bothWorked = results.DistinctBy(result => result.Silo).Count() == 2;
return bothWorked && total == alone && Math.Abs(total - onCpu) <= 1e-9 * onCpu ? 0 : 1;

async Task<(double, string)> RunBatchAsync(int index, CancellationToken cancel)
{
    while (true)
    {
        try
        {
            return await grains.GetGrain<IBatch>(index).Simulate().WaitAsync(cancel);
        }
        catch (Exception exception) when (exception is OrleansException or TimeoutException)
        {
            Console.WriteLine($"Trying batch {index} again after a {exception.GetType().Name}.");
            await Task.Delay(100, cancel);
        }
    }
}

async Task<IHost> StartSiloAsync(string name, int port) => await new HostBuilder()
    .UseOrleans(silo => silo
        .UseLocalhostClustering(port, gatewayPort: 0, new IPEndPoint(IPAddress.Loopback, firstPort))
        .Configure<SiloOptions>(settings => settings.SiloName = name)
        .Configure<SiloMessagingOptions>(settings => settings.ResponseTimeout = TimeSpan.FromSeconds(10)))
    .StartAsync(deadline.Token);

static double SumAlone(GpuDevice device) => Enumerable.Range(0, Batches).Sum(index => Batch.SumPayoffs(device, index));

static (int, int) FindFreePorts()
{
    using TcpListener one = new(IPAddress.Loopback, 0), other = new(IPAddress.Loopback, 0);
    one.Start();
    other.Start();
    return (((IPEndPoint)one.LocalEndpoint).Port, ((IPEndPoint)other.LocalEndpoint).Port);
}
