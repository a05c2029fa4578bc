using System.Runtime.CompilerServices;
using Cil2Spv.HostData;
using Cil2Spv.Launching;
using Cil2Spv.Memory;

namespace Cil2Spv;

/// <summary>
/// A place where kernels run: a Vulkan device, the CPU or a combination. Every member is thread-safe.
/// </summary>
public abstract class GpuDevice : IBufferOwner
{
    private protected GpuDevice() { }

    /// <summary>The name that the driver reports.</summary>
    public abstract string Name { get; }

    /// <summary>Whether every kernel runs here as SPIR-V.</summary>
    public abstract bool IsVulkan { get; }

    /// <summary>The device's memory, in bytes.</summary>
    public abstract long MemorySize { get; }

    /// <summary>The size of the largest buffer, in bytes.</summary>
    public abstract long MaxBufferSize { get; }

    /// <summary>The most work items in a workgroup.</summary>
    public abstract int MaxGroupSize { get; }

    /// <summary>
    /// Runs <paramref name="body"/> for each index from <paramref name="from"/> up to, but not including,
    /// <paramref name="to"/>. A launch that touches host memory has finished when the call returns; one that uses only
    /// buffers and values is queued. The lowest failing work item's exception is thrown as it is.
    /// </summary>
    public void For(int from, int to, [GpuKernel] Action<int> body) => Submit(new Launch(Grid.Between(from, to), body));

    /// <inheritdoc cref="For(int, int, Action{int})"/>
    public void For(long from, long to, [GpuKernel] Action<long> body) =>
        Submit(new Launch(Grid.Between(from, to), body));

    /// <summary>
    /// Runs <paramref name="body"/> for each index and waits for it. Between the chunks of the launch it reports the
    /// finished fraction to <paramref name="progress"/> and looks at <paramref name="cancel"/>.
    /// </summary>
    /// <exception cref="OperationCanceledException">The launch was cancelled before its last chunk.</exception>
    public void For(
        int from,
        int to,
        [GpuKernel] Action<int> body,
        IProgress<double>? progress,
        CancellationToken cancel = default) =>
        RunWatched(Grid.Between(from, to), body, progress, cancel);

    /// <inheritdoc cref="For(int, int, Action{int}, IProgress{double}, CancellationToken)"/>
    public void For(
        long from,
        long to,
        [GpuKernel] Action<long> body,
        IProgress<double>? progress,
        CancellationToken cancel = default) =>
        RunWatched(Grid.Between(from, to), body, progress, cancel);

    /// <summary>Runs <paramref name="body"/> for each row and column; the column varies fastest.</summary>
    public void For2D(int rows, int columns, [GpuKernel] Action<int, int> body) =>
        Submit(new Launch(Grid.Of(2, 1, rows, columns), body));

    /// <inheritdoc cref="For(int, int, Action{int}, IProgress{double}, CancellationToken)"/>
    public void For2D(
        int rows,
        int columns,
        [GpuKernel] Action<int, int> body,
        IProgress<double>? progress,
        CancellationToken cancel = default) =>
        RunWatched(Grid.Of(2, 1, rows, columns), body, progress, cancel);

    /// <summary>Runs <paramref name="body"/> for each layer, row and column; the column varies fastest.</summary>
    public void For3D(int depth, int rows, int columns, [GpuKernel] Action<int, int, int> body) =>
        Submit(new Launch(Grid.Of(3, depth, rows, columns), body));

    /// <inheritdoc cref="For(int, int, Action{int}, IProgress{double}, CancellationToken)"/>
    public void For3D(
        int depth,
        int rows,
        int columns,
        [GpuKernel] Action<int, int, int> body,
        IProgress<double>? progress,
        CancellationToken cancel = default) =>
        RunWatched(Grid.Of(3, depth, rows, columns), body, progress, cancel);

    /// <summary>
    /// Starts <paramref name="body"/> for each index. The task ends when the results are in place, and holds the
    /// kernel's exception if it has one. Cancellation takes effect between the chunks of the launch.
    /// </summary>
    public Task ForAsync(int from, int to, [GpuKernel] Action<int> body, CancellationToken cancel = default) =>
        StartWatched(Grid.Between(from, to), body, null, cancel);

    /// <inheritdoc cref="ForAsync(int, int, Action{int}, CancellationToken)"/>
    public Task ForAsync(long from, long to, [GpuKernel] Action<long> body, CancellationToken cancel = default) =>
        StartWatched(Grid.Between(from, to), body, null, cancel);

    /// <summary>As the other overloads, and reports the finished fraction to <paramref name="progress"/>.</summary>
    public Task ForAsync(
        int from,
        int to,
        [GpuKernel] Action<int> body,
        IProgress<double>? progress,
        CancellationToken cancel = default) =>
        StartWatched(Grid.Between(from, to), body, progress, cancel);

    /// <inheritdoc cref="ForAsync(int, int, Action{int}, IProgress{double}, CancellationToken)"/>
    public Task ForAsync(
        long from,
        long to,
        [GpuKernel] Action<long> body,
        IProgress<double>? progress,
        CancellationToken cancel = default) =>
        StartWatched(Grid.Between(from, to), body, progress, cancel);

    /// <summary>Allocates a buffer of <paramref name="length"/> zeroed elements.</summary>
    /// <exception cref="GpuException">The device has no room for it.</exception>
    public GpuBuffer<T> Allocate<T>(long length)
        where T : unmanaged => NewBuffer<T>(length, BufferKind.Zeroed);

    /// <summary>
    /// Allocates zeroed memory that the host and kernels both address directly. A launch that uses it has finished
    /// when it returns. Once the host has taken a span of it, only disposal frees it.
    /// </summary>
    /// <exception cref="GpuException">The device has no room for it.</exception>
    public GpuBuffer<T> AllocateShared<T>(long length)
        where T : unmanaged => NewBuffer<T>(length, BufferKind.Shared);

    /// <summary>Allocates a buffer that holds a copy of <paramref name="data"/>.</summary>
    /// <exception cref="GpuException">The device has no room for it.</exception>
    public GpuBuffer<T> Upload<T>(ReadOnlySpan<T> data)
        where T : unmanaged
    {
        GpuBuffer<T> buffer = NewBuffer<T>(data.Length, BufferKind.Uninitialized);
        try
        {
            buffer.CopyFrom(data);
            return buffer;
        }
        catch
        {
            buffer.Dispose();
            throw;
        }
    }

    /// <inheritdoc cref="Upload{T}(ReadOnlySpan{T})"/>
    public GpuBuffer<T> Upload<T>(T[] data)
        where T : unmanaged
    {
        ArgumentNullException.ThrowIfNull(data);
        return Upload(new ReadOnlySpan<T>(data));
    }

    /// <summary>
    /// Waits for all queued work, and throws the earliest exception in it that has not been thrown yet.
    /// </summary>
    public abstract void Synchronize();

    /// <summary>As <see cref="Synchronize"/>, without blocking a thread of the pool.</summary>
    public abstract Task SynchronizeAsync();

    /// <inheritdoc/>
    public override string ToString() => Name;

    /// <summary>
    /// Allocates a buffer that holds anything until it is written. A struct's operators may throw before that, so its
    /// buffer is zeroed, or freed data could reach the results.
    /// </summary>
    internal GpuBuffer<T> AllocateUninitialized<T>(long length)
        where T : unmanaged => NewBuffer<T>(
            length, typeof(T).IsPrimitive ? BufferKind.Uninitialized : BufferKind.Zeroed);

    internal void Submit(in Launch launch)
    {
        if (launch.Grid.ItemCount != 0)
        {
            Run(launch);
        }
    }

    /// <summary>Runs or queues a launch that has work items.</summary>
    internal abstract void Run(in Launch launch);

    /// <summary>The same for a launch whose data has been read already.</summary>
    internal virtual void Run(BoundLaunch bound) => Run(bound.Launch);

    /// <summary>Starts the launch of a delegate.</summary>
    internal abstract Task RunAsync(Launch launch);

    internal abstract BufferStorage AllocateStorage(in BufferRequest request);

    /// <summary>The single device that holds this one's buffers, or that holds <paramref name="buffer"/>.</summary>
    internal virtual GpuDevice MemberFor(BufferView? buffer) => this;

    internal void ThrowIfTooLarge<T>(long length)
    {
        if (length > MaxBufferSize / Unsafe.SizeOf<T>())
        {
            throw new GpuException(
                $"{length} elements of {typeof(T)} exceed the largest buffer of {Name}, which has "
                    + $"{MaxBufferSize} bytes.");
        }
    }

    private void RunWatched(Grid grid, Delegate body, IProgress<double>? progress, CancellationToken cancel)
    {
        cancel.ThrowIfCancellationRequested();
        var watch = new LaunchWatch(grid.ItemCount, progress, cancel);
        Submit(new Launch(grid, body) { Watch = watch });
        watch.ReportEnd();
    }

    internal Task StartWatched(Grid grid, Delegate body, IProgress<double>? progress, CancellationToken cancel)
    {
        var launch = new Launch(grid, body) { Watch = new LaunchWatch(grid.ItemCount, progress, cancel) };
        return cancel.IsCancellationRequested ? Task.FromCanceled(cancel) : RunWatchedAsync(launch);
    }

    private async Task RunWatchedAsync(Launch launch)
    {
        if (launch.Grid.ItemCount != 0)
        {
            await RunAsync(launch).ConfigureAwait(false);
        }

        launch.Watch!.ReportEnd();
    }

    private unsafe GpuBuffer<T> NewBuffer<T>(long length, BufferKind kind)
        where T : unmanaged
    {
        ArgumentOutOfRangeException.ThrowIfNegative(length);
        ThrowIfTooLarge<T>(length);
        var request = new BufferRequest(length, length * sizeof(T), kind, &NewPinnedArray);
        return new GpuBuffer<T>(MemberFor(null), AllocateStorage(request), 0, length, ownsStorage: true);

        static Array NewPinnedArray(int length) => GC.AllocateArray<T>(length, pinned: true);
    }
}
