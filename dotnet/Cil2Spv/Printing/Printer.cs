using Cil2Spv.Device;
using Cil2Spv.Modules;
using Cil2Spv.Native;

namespace Cil2Spv.Printing;

/// <summary>
/// Carries a device's output to <see cref="Console.Out"/>. A device has one once a kernel on it prints.
/// </summary>
internal sealed unsafe class Printer
{
    private readonly DeviceHandle device;
    private readonly Lock gate = new();
    private readonly Dictionary<string, Type> types = [];
    private KernelModule[] modules = [];

    public Printer(DeviceHandle device)
    {
        this.device = device;
        var printer = new WeakReference<Printer>(this);
        AppDomain.CurrentDomain.ProcessExit += (_, _) =>
        {
            if (printer.TryGetTarget(out Printer? alive))
            {
                alive.Flush();
            }
        };
    }

    /// <summary>Call before a launch of a module that prints.</summary>
    public void Expect(KernelModule module)
    {
        if (Array.IndexOf(Volatile.Read(ref modules), module) < 0)
        {
            lock (gate)
            {
                modules = [.. modules, module];
            }
        }
    }

    /// <summary>
    /// Waits for the launches that print, and writes their text. A lost device is reported by the wait.
    /// </summary>
    public void Flush()
    {
        lock (gate)
        {
            nint output;
            uint* words;
            if (Runtime.TakeOutput(device, &output, &words, null) != Status.Ok || output == 0)
            {
                return;
            }

            try
            {
                Write(new ReadOnlySpan<uint>(words, (int)words[OutputLayout.Capacity]));
            }
            finally
            {
                Runtime.ReleaseMemory(output);
            }
        }
    }

    private void Write(ReadOnlySpan<uint> words)
    {
        var reader = new OutputReader(words, FindType);
        using var text = new StringWriter(Console.Out.FormatProvider) { NewLine = Console.Out.NewLine };
        try
        {
            reader.WriteTo(text);
            if (reader.Lost > 0)
            {
                text.WriteLine(
                    $"[Output cut: {reader.Lost} more calls to Console did not fit the device's {words.Length >> 18} "
                        + "MiB. Print less between two waits.]");
            }
        }
        finally
        {
            Console.Out.Write(text.ToString());
        }
    }

    private Type FindType(string name)
    {
        if (!types.TryGetValue(name, out Type? type))
        {
            KernelModule module = Array.FindLast(modules, each => each.TryFindType(name) is not null) ?? modules[^1];
            types[name] = type = module.FindType(name);
        }

        return type;
    }
}
