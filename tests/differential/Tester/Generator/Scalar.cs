namespace Differential.Generator;

enum Family { Signed, Unsigned, Binary, Decimal }

/// <summary>A numeric type. Its text is its name in C#.</summary>
sealed record Scalar(string Name, Family Family, bool Primitive = true)
{
    public static readonly Scalar Int = new("int", Family.Signed), Long = new("long", Family.Signed);
    public static readonly Scalar Float = new("float", Family.Binary), Double = new("double", Family.Binary);
    public static readonly Scalar Char = new("char", Family.Unsigned);

    public static readonly Scalar[] Common =
    [
        Long, Long, Float, Float, Double, Double, Char, new("uint", Family.Unsigned), new("ulong", Family.Unsigned),
        new("sbyte", Family.Signed), new("byte", Family.Unsigned), new("short", Family.Signed),
        new("ushort", Family.Unsigned), new("nint", Family.Signed), new("nuint", Family.Unsigned),
    ];

    /// <summary>Types whose every operation is a long routine of the base library.</summary>
    public static readonly Scalar[] Costly =
    [
        new("Half", Family.Binary, false), new("Int128", Family.Signed, false),
        new("UInt128", Family.Unsigned, false), new("decimal", Family.Decimal, false),
    ];

    static readonly string[] Reals =
    [
        "0.0", "-0.0", "1.0", "-1.0", "2.0", "0.5", "0.1", "3.0", "-7.25", "1e10", "1e-10", "2147483648.0",
        "double.NaN", "double.PositiveInfinity",
    ];

    public bool IsInteger => Family is Family.Signed or Family.Unsigned;

    public bool IsHardwareFloat => Family == Family.Binary && Primitive;

    /// <summary>Casts any expression to this type.</summary>
    public string Cast(string expression) => $"{(IsHardwareFloat ? "Watch" : "")}(({Name})({expression}))";

    /// <summary>A long that tells this value from others.</summary>
    public string Fingerprint(string value) => IsInteger && Primitive ? $"unchecked((long){value})" : $"Bits({value})";

    public string Literal(Dice dice, bool nonzero = false)
    {
        if (Family == Family.Decimal) return $"({dice.Pick("1m", "0.1m", "-2.50m", "3m", "1234567.891m")})";
        if (Family == Family.Binary) return $"(({Name})({dice.Pick(Reals)}))";
        long value = dice.Chance(70) ? dice.Between(-3, 12) : dice.Pick(Inputs.Edges);
        if (nonzero && (byte)value == 0) value += dice.Pick(1, 16);
        // A constant of native size must fit in 32 bits, and that of a library type is converted at run time.
        string constant = Name is "nint" ? $"{(int)value}" : Name is "nuint" ? $"{(uint)value}" : $"{value}L";
        return $"unchecked(({Name})({constant}))";
    }

    public override string ToString() => Name;
}
