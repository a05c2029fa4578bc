// Runs the benchmark's rows and prints them as a Markdown table. Arguments keep the rows whose names contain one of
// them. With --ilgpu-cpu, ILGPU's emulator stands in for CUDA, which checks its kernels on a machine without a GPU.
using Bench;
using Bench.Rows;
using Bench.Rows.Kinds;

return args is [ColdStart.Option, string side] ? ColdStart.RunChild(side) : RunRows(args);

static int RunRows(string[] arguments)
{
    const string Emulate = "--ilgpu-cpu";
    string[] filters = [.. arguments.Where(argument => argument != Emulate)];
    using var machine = new Machine(emulateCuda: arguments.Contains(Emulate));
    Row[] all =
    [
        .. Streams.Rows(machine),
        .. Overlaps.Rows(machine),
        .. Mandelbrot.Rows(machine),
        .. NBody.Rows(machine),
        .. Matrices.Rows(machine),
        .. TiledMatrices.Rows(machine),
        .. Algorithms.Rows(machine),
        .. Convolution.Rows(machine),
        .. BlackScholes.Rows(machine),
        .. OtherKinds.Rows(machine),
        .. Statements.Rows(machine),
        .. Queries.Rows(machine),
        .. Launches.Rows(machine),
        .. ColdStart.Rows(machine),
        .. Closures.Rows(machine),
        .. Objects.Rows(machine),
        .. Combinations.Rows(machine),
    ];
    Row[] chosen = [.. all.Where(row => filters.Length == 0 ? !row.OnRequest : filters.Any(row.Matches))];
    if (chosen.Length == 0)
    {
        Console.Error.WriteLine($"No row matches. The rows are:\n{string.Join('\n', all.Select(row => row.Name))}");
        return 2;
    }

    Console.WriteLine($"{machine}\n");
    return Table.Print(chosen) ? 0 : 1;
}
