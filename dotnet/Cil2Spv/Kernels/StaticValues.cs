using System.Globalization;
using System.Reflection;
using System.Runtime.CompilerServices;
using Cil2Spv.Device;
using Cil2Spv.Memory;

namespace Cil2Spv.Kernels;

/// <summary>Reads and writes static fields: those of value types through boxes that hold their exact bytes.</summary>
internal static unsafe class StaticValues
{
    private static readonly Lock WriteGate = new();

    public static object? ReadReference(FieldInfo field) =>
        field.DeclaringType == typeof(NumberFormatStandIns) && field.Name == nameof(NumberFormatStandIns.Current)
            ? NumberFormatInfo.CurrentInfo
            : field.GetValue(null);

    public static object Box(FieldInfo field)
    {
        object? value = field.GetValue(null);
        Type type = field.FieldType;
        if (value is Pointer)
        {
            return (nint)Pointer.Unbox(value);
        }

        if (Nullable.GetUnderlyingType(type) is null)
        {
            return value!;
        }

        // Boxing unwraps a nullable, but an array element keeps its layout.
        Array holder = NullableHolder(type);
        holder.SetValue(value, 0);
        return holder;
    }

    /// <summary>Where the value starts in the data of a box.</summary>
    public static nint StartIn(object box) =>
        box is Array ? Unsafe.ByteOffset(ref ClrLayout.DataOf(box), ref ClrLayout.FirstElementOf(box)) : 0;

    /// <summary>Stores the bytes that a kernel changed, and keeps the others as the field has them now.</summary>
    public static void WriteChanges(FieldInfo field, byte* before, byte* after, ValueLayout layout)
    {
        if (new ReadOnlySpan<byte>(before, layout.Size).SequenceEqual(new ReadOnlySpan<byte>(after, layout.Size)))
        {
            return;
        }

        lock (WriteGate)
        {
            object box = Box(field);
            Changes.Merge(ref Unsafe.Add(ref ClrLayout.DataOf(box), StartIn(box)), before, after, 1, layout);
            field.SetValue(null, box is Array holder ? holder.GetValue(0) : box);
        }
    }

    [System.Diagnostics.CodeAnalysis.UnconditionalSuppressMessage(
        "AOT",
        "IL3050",
        Justification = "NativeAOT needs no new code for an array that is only got and set.")]
    private static Array NullableHolder(Type type) => Array.CreateInstance(type, 1);
}
