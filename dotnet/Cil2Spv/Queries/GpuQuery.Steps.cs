using System.Diagnostics.CodeAnalysis;
using Cil2Spv.Memory;
using Cil2Spv.Queries;

namespace Cil2Spv;

/// <summary>
/// A lazy sequence whose steps run on a device, with the results of System.Linq. Each end reads the source and the
/// captured variables anew. Steps that are written in one method run in one pass with their end.
/// </summary>
/// <typeparam name="T">The type of the elements.</typeparam>
public sealed partial class GpuQuery<T>
{
    private readonly Step step;

    private GpuQuery(Step step) => this.step = step;

    internal Step LastStep => step;

    /// <summary>Keeps the elements for which <paramref name="predicate"/> holds, in their order.</summary>
    public GpuQuery<T> Where([GpuKernel] Func<T, bool> predicate)
    {
        ArgumentNullException.ThrowIfNull(predicate);
        return Filter(read => (long position, out T element) => read(position, out element) && predicate(element));
    }

    /// <summary>Replaces each element by what <paramref name="selector"/> makes of it.</summary>
    public GpuQuery<TResult> Select<TResult>([GpuKernel] Func<T, TResult> selector)
    {
        ArgumentNullException.ThrowIfNull(selector);
        return Map<TResult>(read => (long position, out TResult result) =>
        {
            bool isKept = read(position, out T element);
            result = isKept ? selector(element) : default!;
            return isKept;
        });
    }

    /// <summary>Replaces each element by what <paramref name="selector"/> makes of it and of its index.</summary>
    public GpuQuery<TResult> Select<TResult>([GpuKernel] Func<T, int, TResult> selector)
    {
        ArgumentNullException.ThrowIfNull(selector);
        return Number<TResult>(read => (long position, out TResult result) =>
        {
            read(position, out T element);
            result = selector(element, checked((int)position));
            return true;
        });
    }

    /// <summary>Combines the elements that have the same index in two queries, until the shorter one ends.</summary>
    public GpuQuery<TResult> Zip<TSecond, TResult>(
        GpuQuery<TSecond> second,
        [GpuKernel] Func<T, TSecond, TResult> resultSelector)
    {
        ArgumentNullException.ThrowIfNull(second);
        ArgumentNullException.ThrowIfNull(resultSelector);
        return Pair<TSecond, TResult>(
            (read, seconds) => (long position, out TResult result) =>
            {
                read(position, out T element);
                result = resultSelector(element, Sequence.At<TSecond>(seconds, position));
                return true;
            },
            second,
            PrepareLaunch(read => position => read(position, out _)));
    }

    /// <inheritdoc cref="Zip{TSecond, TResult}(GpuQuery{TSecond}, Func{T, TSecond, TResult})"/>
    public GpuQuery<TResult> Zip<TSecond, TResult>(
        TSecond[] second,
        [GpuKernel] Func<T, TSecond, TResult> resultSelector) =>
        Zip(second.AsGpu(step.Device), resultSelector);

    /// <inheritdoc cref="Zip{TSecond, TResult}(GpuQuery{TSecond}, Func{T, TSecond, TResult})"/>
    public GpuQuery<TResult> Zip<TSecond, TResult>(
        List<TSecond> second,
        [GpuKernel] Func<T, TSecond, TResult> resultSelector) =>
        Zip(second.AsGpu(step.Device), resultSelector);

    /// <inheritdoc cref="Zip{TSecond, TResult}(GpuQuery{TSecond}, Func{T, TSecond, TResult})"/>
    public GpuQuery<TResult> Zip<TSecond, TResult>(
        GpuBuffer<TSecond> second,
        [GpuKernel] Func<T, TSecond, TResult> resultSelector)
        where TSecond : unmanaged => Zip(second.AsGpu(step.Device), resultSelector);

    /// <summary>Pairs the elements that have the same index in two queries, until the shorter one ends.</summary>
    public GpuQuery<(T First, TSecond Second)> Zip<TSecond>(GpuQuery<TSecond> second) =>
        Zip(second, static (left, right) => (left, right));

    /// <inheritdoc cref="Zip{TSecond}(GpuQuery{TSecond})"/>
    public GpuQuery<(T First, TSecond Second)> Zip<TSecond>(TSecond[] second) => Zip(second.AsGpu(step.Device));

    /// <inheritdoc cref="Zip{TSecond}(GpuQuery{TSecond})"/>
    public GpuQuery<(T First, TSecond Second)> Zip<TSecond>(List<TSecond> second) => Zip(second.AsGpu(step.Device));

    /// <inheritdoc cref="Zip{TSecond}(GpuQuery{TSecond})"/>
    public GpuQuery<(T First, TSecond Second)> Zip<TSecond>(GpuBuffer<TSecond> second)
        where TSecond : unmanaged => Zip(second.AsGpu(step.Device));

    internal static GpuQuery<T> Over(GpuDevice device, Func<Sequence> source)
    {
        ArgumentNullException.ThrowIfNull(device);
        return new(new Step<T> { Device = device.MemberFor(null), Source = source });
    }

    internal static GpuQuery<T> Over(GpuDevice device, BufferView<T> buffer)
    {
        ArgumentNullException.ThrowIfNull(device);
        GpuDevice member = device.MemberFor(buffer);
        return Over(member, () =>
        {
            buffer.CheckUsableOn(member);
            return new Sequence(buffer, buffer.Count);
        });
    }

    [Fusion(FusionRole.ReadsStored)]
    internal static Reader<T> ReadStored(object items) =>
        (long position, out T element) =>
        {
            element = Sequence.At<T>(items, position);
            return true;
        };

    [Fusion(FusionRole.Maps)]
    internal GpuQuery<TResult> Map<TResult>([GpuKernel] Func<Reader<T>, Reader<TResult>> compose) =>
        Then<TResult>(FusionRole.Maps, (read, _) => compose((Reader<T>)read));

    /// <summary>Runs what cannot be fused with the end, and leaves the rest to be launched.</summary>
    [Fusion(FusionRole.Launches)]
    internal Pass Open([GpuKernel] Func<Reader<T>, Action<long>> kernel)
    {
        Pass pass = new Chain(step).Open(read => Pass.HasModule(kernel((Reader<T>)read)));
        pass.Kernel = kernel((Reader<T>)pass.Reader);
        return pass;
    }

    [Fusion(FusionRole.Filters)]
    private GpuQuery<T> Filter([GpuKernel] Func<Reader<T>, Reader<T>> compose) =>
        Then<T>(FusionRole.Filters, (read, _) => compose((Reader<T>)read));

    [Fusion(FusionRole.Numbers)]
    private GpuQuery<TResult> Number<TResult>([GpuKernel] Func<Reader<T>, Reader<TResult>> compose) =>
        Then<TResult>(FusionRole.Numbers, (read, _) => compose((Reader<T>)read));

    [Fusion(FusionRole.Numbers)]
    private GpuQuery<TResult> Pair<TSecond, TResult>(
        [GpuKernel] Func<Reader<T>, object, Reader<TResult>> compose,
        GpuQuery<TSecond> second,
        Func<Delegate, Action<long>> drop) =>
        Then<TResult>(FusionRole.Numbers, (read, seconds) => compose((Reader<T>)read, seconds!), second.step, drop);

    [Fusion(FusionRole.Launches)]
    [SuppressMessage("Performance", "CA1822", Justification = "The compiler reads the query from the receiver.")]
    private Func<Delegate, Action<long>> PrepareLaunch([GpuKernel] Func<Reader<T>, Action<long>> kernel) =>
        read => kernel((Reader<T>)read);

    private GpuQuery<TResult> Then<TResult>(
        FusionRole role,
        Func<Delegate, object?, Delegate> compose,
        Step? second = null,
        Func<Delegate, Action<long>>? drop = null) =>
        new(new Step<TResult>
        {
            Device = step.Device,
            Previous = step,
            Role = role,
            Compose = compose,
            Second = second,
            Drop = drop,
        });
}
