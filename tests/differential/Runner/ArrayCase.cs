using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text.RegularExpressions;
using Cil2Spv;

namespace Differential;

/// <summary>
/// The numbers that a kernel over arrays is launched with. Its columns run from First up to End. Shift moves some of
/// its indices, and the column Trap makes some kernels throw.
/// </summary>
sealed record Extent(int First, int End, int Rows, int Pitch, int Steps, int Shift = 0, int Trap = -99)
{
    public int[] Numbers() => [First, End, Rows, Pitch, Steps, Shift, Trap];
}

/// <summary>Where an argument lies. Counts are in elements, but the Length of a T[,] is in rows.</summary>
readonly record struct Slice(int Store, int Start, int Length);

sealed record Trial(Extent Extent, Slice[] Slices)
{
    public override string ToString() => $"{Extent} and {string.Join(", ", Slices)}";
}

/// <summary>What a launch left in each store, and its exception with the work item.</summary>
sealed record Aftermath(byte[][] Stores, string Fault);

/// <summary>A generated kernel over four arguments. The tester's generators of kernels give its shape.</summary>
abstract partial class ArrayCase(Type glue)
{
    public const string NoFault = "no exception";

    public int Id { get; } = int.Parse(glue.Namespace!["Case".Length..]);
    public int Rank => Constant<int>("Rank");

    /// <summary>How many neighbouring elements of the last two arguments belong to each work item.</summary>
    public int Cells => Constant<int>("Cells");

    public bool TakesFirst => Constant<bool>("TakesFirst");
    public abstract bool TakesSlices { get; }
    public abstract bool TakesGrids { get; }

    public static ArrayCase Load(Type glue)
    {
        Type data = glue.GetMethod("Launch")!.GetParameters()[^1].ParameterType.GenericTypeArguments[0];
        Type element = data.GetElementType() ?? data.GenericTypeArguments[0];
        return (ArrayCase)Activator.CreateInstance(typeof(ArrayCase<,>).MakeGenericType(element, data), glue)!;
    }

    public TValue Constant<TValue>(string name) => (TValue)glue.GetField(name)!.GetValue(null)!;

    /// <summary>Calls the C# for each work item in turn. With <paramref name="goOn"/>, also after one threw.</summary>
    public abstract Aftermath RunOnClr(Extent extent, Slice[] slices, bool goOn);

    public abstract Aftermath Run(GpuDevice device, Extent extent, Slice[] slices);

    /// <summary>What the stores hold before a launch.</summary>
    public abstract byte[][] Untouched(Extent extent, Slice[] slices);

    protected static string Describe(Exception thrown, string item) => $"{thrown.GetType()} in work item {item}";

    protected static string Describe(Exception thrown) =>
        Describe(thrown, WorkItem().Match(thrown.Message) is { Success: true } item ? item.Value : thrown.Message);

    [GeneratedRegex(@"(?<=work item )(\(.*?\)|-?\d+)")]
    private static partial Regex WorkItem();
}

/// <summary>TData is <c>T[]</c>, <c>T[,]</c>, <see cref="ArraySegment{T}"/> or <see cref="GpuBuffer{T}"/>.</summary>
sealed class ArrayCase<T, TData>(Type glue) : ArrayCase(glue) where T : unmanaged
{
    static readonly byte[] Noise = MakeNoise();

    // A kernel with barriers has none.
    readonly Action<int, int, int[], List<TData>>? step =
        glue.GetMethod("Step")?.CreateDelegate<Action<int, int, int[], List<TData>>>();
    readonly Action<GpuDevice, int[], List<TData>> launch =
        glue.GetMethod("Launch")!.CreateDelegate<Action<GpuDevice, int[], List<TData>>>();

    public override bool TakesSlices => !typeof(TData).IsArray;
    public override bool TakesGrids => typeof(TData) == typeof(T[,]);

    public override Aftermath RunOnClr(Extent extent, Slice[] slices, bool goOn) =>
        WithData(Gpu.Cpu, extent, slices, data =>
        {
            string? fault = null;
            int[] numbers = extent.Numbers();
            for (int y = 0; y < extent.Rows; y++)
                for (int x = extent.First; x < extent.End && (goOn || fault is null); x++)
                    if (Probe.Catch(() => step!(y, x, numbers, data)) is Exception thrown)
                        fault ??= Describe(thrown, Rank == 1 ? $"{x}" : $"({y}, {x})");
            return fault;
        });

    public override Aftermath Run(GpuDevice device, Extent extent, Slice[] slices) =>
        WithData(device, extent, slices, data => Probe.Catch(() =>
        {
            launch(device, extent.Numbers(), data);
            device.Synchronize();
        }) is Exception thrown ? Describe(thrown) : null);

    public override byte[][] Untouched(Extent extent, Slice[] slices) =>
        WithData(Gpu.Cpu, extent, slices, _ => null).Stores;

    Aftermath WithData(GpuDevice device, Extent extent, Slice[] slices, Func<List<TData>, string?> run)
    {
        Array[] stores = [.. slices.Select((_, store) => MakeStore(store, extent, slices))];
        GpuBuffer<T>[] buffers =
            typeof(TData) == typeof(GpuBuffer<T>) ? [.. stores.Select(store => device.Upload<T>((T[])store))] : [];
        string? fault = run([.. slices.Select(View).Cast<TData>()]);
        foreach ((GpuBuffer<T> buffer, Array store) in buffers.Zip(stores))
        {
            buffer.CopyTo((T[])store);
            buffer.Dispose();
        }
        return new([.. stores.Select(store => Bytes(store).ToArray())], fault ?? NoFault);

        object View(Slice slice) =>
            !TakesSlices ? stores[slice.Store]
            : buffers.Length > 0 ? buffers[slice.Store].Slice(slice.Start, slice.Length)
            : new ArraySegment<T>((T[])stores[slice.Store], slice.Start, slice.Length);
    }

    // Slices get a margin, where a stray store would show.
    Array MakeStore(int store, Extent extent, Slice[] slices)
    {
        int length = slices.Max(slice => slice.Store == store ? slice.Start + slice.Length : 0);
        int columns = Math.Max(extent.End, Math.Max(extent.Rows, extent.Steps)) * Cells + (store < 2 ? 2 : 0);
        Array array = TakesGrids ? new T[length, columns] : new T[length + (TakesSlices ? 16 : 0)];
        Span<byte> bytes = Bytes(array);
        for (ReadOnlySpan<byte> noise = Noise.AsSpan(store * 1000); !bytes.IsEmpty;)
        {
            int count = Math.Min(noise.Length, bytes.Length);
            noise[..count].CopyTo(bytes);
            bytes = bytes[count..];
        }
        return array;
    }

    // Each word's top byte keeps floats and doubles moderate, so that no NaN or subnormal arises.
    static byte[] MakeNoise()
    {
        var random = new Random(1);
        byte[] noise = new byte[40_000];
        random.NextBytes(noise);
        for (int top = 3; top < noise.Length; top += 4)
            noise[top] = (byte)(noise[top] & 0x80 | random.Next(0x3f, 0x41));
        return noise;
    }

    static Span<byte> Bytes(Array array) => MemoryMarshal.CreateSpan(
        ref MemoryMarshal.GetArrayDataReference(array), array.Length * Unsafe.SizeOf<T>());
}
