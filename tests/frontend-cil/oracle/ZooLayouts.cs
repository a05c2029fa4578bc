// Types whose layout is easy to get wrong.
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Zoo;

public struct Empty;

[StructLayout(LayoutKind.Sequential, Size = 13)]
public struct OddSize { public int Value; }

[StructLayout(LayoutKind.Sequential, Pack = 1)]
public struct Packed<T> { public byte Before; public T Value; public short After; }

public struct Sequential<T, TOther> { public byte Before; public T First; public bool Between; public TOther Second; }

[StructLayout(LayoutKind.Auto)]
public struct Automatic<T, TOther> { public T First; public TOther Second; }

[StructLayout(LayoutKind.Explicit)]
public struct Union
{
    [FieldOffset(0)] public float Real;
    [FieldOffset(0)] public uint Bits;
    [FieldOffset(3)] public Library.Point Odd;
}

[InlineArray(3)]
public struct Three<T> { private T element; }

public unsafe struct Fixed { public byte Before; public fixed char Letters[5]; public fixed double Reals[2]; }

public unsafe struct Pointers { public byte Before; public delegate*<int, void> Function; public Pointers* Next; }

public ref struct Referring<T> { public byte Before; public ref T Target; public short After; public T Value; }

public ref struct Spanning<T> { public byte Before; public Span<T> Items; public int After; }

[StructLayout(LayoutKind.Auto)]
public ref struct AutomaticReferring<T> { public byte Before; public ref T Target; public long Wide; public T Value; }

public struct SelfStatic
{
    public static SelfStatic Zero;
    public static SelfStatic? Maybe;
    public SelfStatic[] Others;
    public Phantom<SelfStatic> Phantom;
}

public struct Phantom<T> { public int Value; }

public class Holder<T> { public byte Before; public T? Value; }

public class LargerHolder<T> : Holder<T> { public long Wide; public short Narrow; public byte Tiny; public T? Second; }

public class Outer<T>
{
    public enum Kind : byte { None }

    public struct Inner<TOther> { public Kind Kind; public T First; public TOther Second; }
}
