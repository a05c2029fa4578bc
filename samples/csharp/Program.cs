// Runs the samples that the command line names. Each throws if its device and the CPU disagree.
using Cil2Spv;

var samples = new OrderedDictionary<string, Action<bool>>
{
    ["hello"] = _ => Hello.Run(),
    ["mandelbrot"] = Mandelbrot.Run,
    ["sales"] = small => Sales.RunAsync(small).GetAwaiter().GetResult(),
    ["montecarlo"] = MonteCarlo.Run,
    ["matrices"] = Matrices.Run,
    ["convolution"] = Convolution.Run,
    ["raytracer"] = RayTracer.Run,
    ["life"] = Life.Run,
    ["particles"] = Particles.Run,
    ["sorting"] = Sorting.Run,
    ["devices"] = Devices.Run,
};

string[] names = [.. args.Where(word => word != "--small")];
if (names is ["all"]) names = [.. samples.Keys];
if (names.Length == 0 || !names.All(samples.ContainsKey))
{
    Console.Error.WriteLine($"Usage: dotnet run -- [--small] all|NAME...\nNames: {string.Join(' ', samples.Keys)}");
    return 2;
}

foreach (string name in names)
{
    Console.WriteLine($"== {name}, on {Gpu.Default.Name}");
    samples[name](args.Contains("--small"));
}
return 0;
