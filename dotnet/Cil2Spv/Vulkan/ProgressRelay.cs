using System.Diagnostics.CodeAnalysis;
using System.Runtime.CompilerServices;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;
using Cil2Spv.Launching;
using Cil2Spv.Native;

namespace Cil2Spv.Vulkan;

/// <summary>Carries the runtime's progress to a launch's watch, and cancellation the other way.</summary>
internal unsafe ref struct ProgressRelay
{
    private LaunchWatch watch;
    private long itemCount, reportedItems;
    private Exception? failure;

    public static Status Launch(DeviceHandle device, in Launch launch, NativeLaunch* native, NativeError* error)
    {
        var relay = new ProgressRelay { watch = launch.Watch!, itemCount = launch.Share.ItemCount };
        native->Progress = &Report;
        native->ProgressContext = Unsafe.AsPointer(ref relay);
        Status status = Runtime.Launch(device, native, error);
        if (relay.failure is not null && status is Status.Ok or Status.Cancelled)
        {
            ExceptionDispatchInfo.Throw(relay.failure!);
        }

        return status;
    }

    [UnmanagedCallersOnly]
    [SuppressMessage(
        "Design",
        "CA1031",
        Justification = "No exception may cross the runtime's frames; Launch rethrows it.")]
    private static int Report(void* context, double fraction)
    {
        ref ProgressRelay relay = ref Unsafe.AsRef<ProgressRelay>(context);
        try
        {
            long finished = (long)(fraction * relay.itemCount);
            relay.watch.Advance(finished - relay.reportedItems);
            relay.reportedItems = finished;
            if (fraction < 1)
            {
                relay.watch.Cancel.ThrowIfCancellationRequested();
            }

            return 0;
        }
        catch (Exception error)
        {
            relay.failure = error;
            return 1;
        }
    }
}
