using System.Reflection;
using System.Runtime.InteropServices;
using Cil2Spv;
using Differential;

namespace Sweep;

/// <summary>
/// Runs an assembly's offers on the CLR and on the device. It has a process of its own, which a driver may end.
/// </summary>
sealed class Comparison
{
    /// <summary>A driver's fixed cost for a pipeline is shared, while its cost for a large one grows fast.</summary>
    public const int OffersPerKernel = 6;

    readonly GpuDevice device = Gpu.Default;
    readonly bool keepsSubnormals = Probe.KeepsSubnormals(Gpu.Default);

    /// <summary>Prints a line for each offer: its number, and then any difference.</summary>
    public void Run(string path, int seed)
    {
        Assembly.LoadFrom(Path.Combine(Path.GetDirectoryName(path)!, Opcodes.FileName));
        Assembly assembly = Assembly.LoadFrom(path);
        for (int number = 0; assembly.GetType($"Kernel{number / OffersPerKernel}") is Type kernel; number++)
        {
            if (kernel.GetMethod($"Offer{number}") is not MethodInfo call) break;
            Rows.Chosen = number % OffersPerKernel;
            var launch = kernel.GetMethod("Launch")!.CreateDelegate<Action<GpuDevice, int, int>>();
            MethodInfo method = Emitter.FindCalled(call);
            var offer = new Offer(method, Slot.Of(method)!, Audience.Public);
            string? difference = Compare(offer, seed, call.CreateDelegate<Action<int>>(), launch);
            Console.WriteLine($"{number}\t{string.Concat((difference ?? "").Where(letter => letter >= ' '))}");
        }
    }

    // A launch reports one exception, so each row that throws is launched alone.
    string? Compare(Offer offer, int seed, Action<int> call, Action<GpuDevice, int, int> launch)
    {
        Leaf[] leaves = [.. offer.Slots.SelectMany(Leaf.Of)];
        var arguments = new Arguments(seed * 1_000_003 + offer.Method.MetadataToken, keepsSubnormals);
        Row[] inputs = arguments.Make(offer.Slots, leaves);
        Row[] expected = Rows.Items = [.. inputs];
        Exception?[] thrown = [.. inputs.Select((_, item) => Probe.Catch(() => call(item)))];
        int[] order = [.. Enumerable.Range(0, inputs.Length).OrderBy(item => thrown[item] is not null)];
        int returning = thrown.Count(exception => exception is null);

        Row[] actual = Rows.Items = [.. order.Select(item => inputs[item])];
        bool hasFailed = Probe.Catch(() => launch(device, 0, returning)) is not null;
        foreach ((int position, int item) in order.Index())
        {
            if (hasFailed) actual[position] = inputs[item];
            bool runsAlone = hasFailed || position >= returning;
            Exception? fault = runsAlone ? Probe.Catch(() => launch(device, position, position + 1)) : null;
            string? difference = fault?.GetType() != thrown[item]?.GetType()
                ? $"the CLR throws {thrown[item]?.GetType().Name ?? "nothing"}, the device {Describe(fault)}"
                : fault is null ? Contrast(offer, leaves, ref expected[item], ref actual[position]) : null;
            if (difference is not null) return $"{difference}, for {Describe(offer, inputs[item])}";
        }
        return hasFailed ? "the rows throw together, and none does alone" : null;
    }

    static string? Contrast(Offer offer, Leaf[] leaves, ref Row expected, ref Row actual)
    {
        IEnumerable<Leaf> lengths = offer.Slots.Where(slot => slot.IsSpan).Select(span => span.Length);
        foreach (Leaf leaf in leaves.Concat(lengths))
        {
            if (Rules.Accepts(offer, leaves, leaf, ref expected, ref actual)) continue;
            return $"at byte {leaf.Offset} the CLR gives {leaf.Describe(ref expected)}, " +
                $"the device {leaf.Describe(ref actual)}";
        }
        return null;
    }

    static string Describe(Offer offer, Row row) =>
        string.Join(", ", offer.Slots.Take(offer.Method.GetParameters().Length).Select(slot => Describe(slot, row)));

    static string Describe(Slot slot, Row row)
    {
        int count = slot.IsSpan ? MemoryMarshal.Read<int>(slot.Length.Bytes(ref row)) : 1;
        IEnumerable<Leaf> leaves = Leaf.Of(slot).Where(leaf => leaf.Offset < slot.Offset + count * slot.ElementSize);
        return $"({string.Join(' ', leaves.Select(leaf => leaf.Describe(ref row)))})";
    }

    static string Describe(Exception? fault) => fault is null ? "nothing" : $"{fault.GetType().Name} ({fault.Message})";
}
