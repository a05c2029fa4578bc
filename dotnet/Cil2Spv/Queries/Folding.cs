using Cil2Spv.Algorithms;
using Cil2Spv.Memory;

namespace Cil2Spv.Queries;

/// <summary>
/// Folds elements in their order. Each work item folds a run of neighbours, and further launches fold the results in
/// the same way until one work item is enough. Only that one starts from the seed.
/// </summary>
internal sealed class Folding<T>
{
    private const int RunLength = 32, MostLevels = 13;

    private long count;
    private Part start;
    private object results = null!;

    public static T Run(GpuQuery<T> query, T seed, [GpuKernel] Func<T, T, T> function)
    {
        var folding = new Folding<T>();
        using Pass first = query.Open(read => run => folding.Fold(run, read, function));
        Pass pass = first;
        if (!pass.Device.IsVulkan)
        {
            return pass.RunOnCpu<T, Folder>(pass.Count, () => new Folder(function))
                .Aggregate(seed, (sum, run) => run.Part.Exists ? function(sum, run.Part.Value) : sum);
        }

        // The levels share one buffer, so that the wait for the last brings the exception of any. It is zeroed, since
        // a work item that throws leaves its part unwritten.
        long used = 0, room = pass.Count / (RunLength - 1) + MostLevels;
        using Scratch<Part>? levels = pass.Count > RunLength ? new(pass.Device, room, BufferKind.Zeroed) : null;
        while (pass.Count > RunLength)
        {
            Scratch<Part> parts = levels!.Slice(used, Buffers.CountParts(pass.Count, RunLength));
            used += parts.Count;
            folding.Launch(pass, default, parts);
            pass = GpuQuery<Part>.Over(pass.Device, parts)
                .Where(static part => part.Exists)
                .Select(static part => part.Value)
                .Open(read => run => folding.Fold(run, read, function));
        }

        using var whole = new Scratch<Part>(pass.Device, 1, BufferKind.Shared);
        folding.Launch(pass, new Part(true, seed), whole);
        return pass.Count == 0 ? seed : whole.AsSpan()[0].Value;
    }

    private void Launch(Pass pass, Part first, object parts)
    {
        (count, start, results) = (pass.Count, first, parts);
        pass.Launch(Buffers.CountParts(count, RunLength));
    }

    private void Fold(long run, Reader<T> read, Func<T, T, T> function)
    {
        Part part = start;
        long first = run * RunLength;
        for (int offset = 0, length = (int)Math.Min(count - first, RunLength); offset < length; offset++)
        {
            if (read(first + offset, out T element))
            {
                part = part.Then(element, function);
            }
        }

        Sequence.At<Part>(results, run) = part;
    }

    private readonly record struct Part(bool Exists, T Value)
    {
        public Part Then(T element, Func<T, T, T> function) => new(true, Exists ? function(Value, element) : element);
    }

    private struct Folder(Func<T, T, T> function) : IAccumulator<T>
    {
        public Part Part;

        public void Add(T element, long position) => Part = Part.Then(element, function);
    }
}
