using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Cil2Spv.Memory;

/// <summary>
/// Asks the runtime where a field lies, for which .NET has no public call. All knowledge of CoreCLR's and NativeAOT's
/// own data structures is here, and is checked against a known class before its first use.
/// </summary>
internal static unsafe class FieldOffsets
{
    private const string NativeAotField = "System.Reflection.Runtime.FieldInfos.RuntimeFieldInfo";
    private const int CoreClrOffsetMask = (1 << 27) - 1;

    private static readonly bool IsNativeAot =
        typeof(Probe).GetField(nameof(Probe.Last))!.GetType().Namespace != typeof(FieldInfo).Namespace;
    private static bool verified;

    /// <summary>The distance of an instance field from the first field of its object or struct.</summary>
    public static int Of(FieldInfo field)
    {
        verified = verified || Read(typeof(Probe).GetField(nameof(Probe.Last))!) == Probe.LastOffset;
        return verified
            ? Read(field)
            : throw new GpuException(
                $"Kernels cannot read objects on {RuntimeInformation.FrameworkDescription}; they need CoreCLR or "
                    + "NativeAOT.");
    }

    private static int Read(FieldInfo field) => IsNativeAot ? ReadInNativeAot(field) : ReadInCoreClr(field);

    // A field's handle points to its FieldDesc: a pointer, a word of flags, and a word whose low bits are the offset.
    private static int ReadInCoreClr(FieldInfo field) =>
        *(int*)(field.FieldHandle.Value + IntPtr.Size + sizeof(int)) & CoreClrOffsetMask;

    [UnsafeAccessor(UnsafeAccessorKind.Method, Name = "get_Offset")]
    private static extern int ReadInNativeAot(
        [UnsafeAccessorType(NativeAotField + ", System.Private.CoreLib")] object field);

    [StructLayout(LayoutKind.Explicit)]
    private sealed class Probe
    {
        public const int LastOffset = 0x1234;

        [FieldOffset(LastOffset)]
        public byte Last;
    }
}
