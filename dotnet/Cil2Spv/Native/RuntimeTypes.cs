using System.Runtime.InteropServices;

// Mirrors of the structs in cil2spv_rt.h, which documents them.
namespace Cil2Spv.Native;

internal enum Status : uint
{
    Ok,
    Fault,
    Cancelled,
    BadArgument,
    BadModule,
    Unsupported,
    OutOfMemory,
    DeviceLost,
    DriverFailure,
}

[StructLayout(LayoutKind.Sequential)]
internal unsafe struct NativeError
{
    public Status Status;
    public int Site;
    public nint Module;
    public long Tag;
    public fixed long Index[3];
    public int HasChangedData;
    public fixed byte Message[972];
}

[StructLayout(LayoutKind.Sequential)]
internal unsafe struct DeviceInfo
{
    public const uint SoftwareKind = 3, SubgroupsFeature = 1 << 5, MemoryModelFeature = 1 << 6;

    public fixed byte Name[256], Driver[256];
    public long MemorySize, MaxBufferSize;
    public uint Kind, Features, Traits;
    public int MaxGroupSize, MaxSharedSize, SubgroupSize;
}

[StructLayout(LayoutKind.Sequential)]
internal unsafe struct DeviceOptions
{
    public long MemoryLimit;
    public byte* CacheDirectory;
}

[StructLayout(LayoutKind.Sequential)]
internal unsafe struct NativeSpan
{
    public nint Memory;
    public byte* Host;
    public long Offset, Size;
}

[StructLayout(LayoutKind.Sequential)]
internal unsafe struct NativeLaunch
{
    public nint Module;
    public long FirstX, FirstY, FirstZ;
    public long ExtentX, ExtentY, ExtentZ;
    public byte* Arguments;
    public NativeSpan* Spans;
    public long SpanCount;
    public long Tag;
    public long ShareStart, ShareCount;
    public delegate* unmanaged<void*, double, int> Progress;
    public void* ProgressContext;
}

[StructLayout(LayoutKind.Sequential)]
internal struct DeviceCounters
{
    public long Uploaded, Downloaded;
    public long Launches, Dispatches, Barriers, Submissions;
    public long MemoryHeld;
    public long GuardedDispatches, MergedDispatches, AlignedDispatches, SpecializedDispatches;
    public long SetupNanoseconds;
}

[StructLayout(LayoutKind.Sequential)]
internal struct NativeProfile
{
    public nint Module;
    public long Tag, Launches;
    public long DeviceNanoseconds, TransferNanoseconds;
    public long Uploaded, Downloaded;
}
