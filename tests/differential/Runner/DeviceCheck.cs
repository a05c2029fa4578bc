using Cil2Spv;

namespace Differential;

/// <summary>Compares a device with the CLR.</summary>
sealed class DeviceCheck(GpuDevice device)
{
    readonly bool keepsSubnormals = Probe.KeepsSubnormals(device);

    public IEnumerable<Failure> Run(Batch batch) =>
        from method in batch.Methods
        let difference = Differences(method).FirstOrDefault()
        where difference is not null
        select new Failure(method.Id, batch.Stage, difference);

    // A launch reports one exception. So the inputs that return run together, each one that throws runs alone, and
    // then all run together, where the first that throws must win.
    IEnumerable<string> Differences(Method method)
    {
        Outcome[] all = [.. method.Expected.Where(outcome => keepsSubnormals || !outcome.SawSubnormal)];
        Outcome[] returning = [.. all.Where(outcome => !outcome.Threw)];
        Outcome[] throwing = [.. all.Where(outcome => outcome.Threw)];

        (Exception? thrown, long[][] rows) = Launch(method, returning);
        if (thrown is not null)
            yield return $"on inputs for which the CLR returns, the device gives {Describe(thrown)}";
        foreach ((Outcome expected, string actual) in returning.Zip(rows.Select(Outcome.Describe)))
            if (actual != expected.Text) yield return expected.Contrast("the device", actual);

        foreach (Outcome[] inputs in throwing.Select(outcome => new[] { outcome }).Append(all))
        {
            if (inputs.FirstOrDefault(outcome => outcome.Threw) is not Outcome first) continue;
            (thrown, rows) = Launch(method, inputs);
            if (thrown?.GetType().FullName != first.Text)
                yield return first.Contrast($"a launch of {inputs.Length}", Describe(thrown));
            if (inputs.Zip(rows).Any(pair => pair.First.Threw && pair.Second[0] != pair.First.Input[0]))
                yield return "a work item stored its result after its fault";
        }
    }

    (Exception? Thrown, long[][] Rows) Launch(Method method, Outcome[] inputs)
    {
        long[] data = [.. inputs.SelectMany(outcome => outcome.Input)];
        Exception? thrown = Probe.Catch(() => method.Launch(device, method.Position, data));
        return (thrown, [.. data.Chunk(Inputs.RowLength)]);
    }

    static string Describe(Exception? thrown) =>
        thrown is null ? "no exception" : $"{thrown.GetType()}: {thrown.Message}";
}
