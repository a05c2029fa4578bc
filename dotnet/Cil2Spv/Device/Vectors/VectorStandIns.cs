using System.Runtime.Intrinsics;
using Floats = System.Runtime.Intrinsics.Vector128<float>;

namespace Cil2Spv.Device;

/// <summary>
/// The System.Numerics vectors, quaternions, planes and matrices all compute with <c>Vector128&lt;float&gt;</c>, whose
/// IL loops over elements in memory. That IL is right, and serves the rarer operations; these give the common ones
/// as four scalar operations, of which unused lanes vanish.
/// </summary>
[Replaces("System.Runtime.Intrinsics.Vector128`1")]
internal static class VectorOperatorStandIns
{
    public static Floats op_Addition(Floats a, Floats b) => Lanes.Map(a, b, (x, y) => x + y);

    public static Floats op_Subtraction(Floats a, Floats b) => Lanes.Map(a, b, (x, y) => x - y);

    public static Floats op_Multiply(Floats a, Floats b) => Lanes.Map(a, b, (x, y) => x * y);

    public static Floats op_Division(Floats a, Floats b) => Lanes.Map(a, b, (x, y) => x / y);

    public static Floats op_Multiply(Floats a, float b) => a * Vector128.Create(b);

    public static Floats op_Division(Floats a, float b) => a / Vector128.Create(b);

    public static Floats op_UnaryNegation(Floats a) => Lanes.Map(a, x => -x);

    public static Floats op_BitwiseAnd(Floats a, Floats b) =>
        Lanes.Map(a.AsInt32(), b.AsInt32(), (x, y) => x & y).AsSingle();

    public static Floats op_BitwiseOr(Floats a, Floats b) =>
        Lanes.Map(a.AsInt32(), b.AsInt32(), (x, y) => x | y).AsSingle();

    public static Floats op_ExclusiveOr(Floats a, Floats b) =>
        Lanes.Map(a.AsInt32(), b.AsInt32(), (x, y) => x ^ y).AsSingle();

    public static Floats op_OnesComplement(Floats a) => Lanes.Map(a.AsInt32(), x => ~x).AsSingle();

    public static bool op_Equality(Floats a, Floats b)
    {
        Lanes<float> left = Lanes<float>.Of(a), right = Lanes<float>.Of(b);
        return left.X == right.X & left.Y == right.Y & left.Z == right.Z & left.W == right.W;
    }
}

/// <summary>The same for the functions.</summary>
[Replaces("System.Runtime.Intrinsics.Vector128")]
internal static class VectorFunctionStandIns
{
    public static Floats Create(float value) => Create(value, value, value, value);

    public static Floats CreateScalar(float value) => Create(value, 0f, 0f, 0f);

    public static Floats Create(float x, float y, float z, float w) => new Lanes<float>(x, y, z, w).Vector;

    public static Vector128<int> Create(int x, int y, int z, int w) => new Lanes<int>(x, y, z, w).Vector;

    public static Floats Shuffle(Floats vector, Vector128<int> indices)
    {
        var from = Lanes<float>.Of(vector);
        var index = Lanes<int>.Of(indices);
        return Create(Pick(from, index.X), Pick(from, index.Y), Pick(from, index.Z), Pick(from, index.W));
    }

    // In pairs, as the CLR adds them.
    public static float Sum(Floats vector)
    {
        var lanes = Lanes<float>.Of(vector);
        return lanes.X + lanes.Y + (lanes.Z + lanes.W);
    }

    public static Floats Abs(Floats a) => Lanes.Map(a, x => float.Abs(x));

    public static Floats Sqrt(Floats a) => Lanes.Map(a, x => float.Sqrt(x));

    public static Floats Round(Floats a) => Lanes.Map(a, x => float.Round(x));

    public static Floats Truncate(Floats a) => Lanes.Map(a, x => float.Truncate(x));

    public static Floats Sin(Floats a) => Lanes.Map(a, x => float.Sin(x));

    public static Floats Cos(Floats a) => Lanes.Map(a, x => float.Cos(x));

    public static Floats Exp(Floats a) => Lanes.Map(a, x => float.Exp(x));

    public static Floats Log(Floats a) => Lanes.Map(a, x => float.Log(x));

    public static Floats Log2(Floats a) => Lanes.Map(a, x => float.Log2(x));

    public static (Floats Sin, Floats Cos) SinCos(Floats a) => (Sin(a), Cos(a));

    public static Floats Min(Floats a, Floats b) => Lanes.Map(a, b, (x, y) => float.Min(x, y));

    public static Floats Max(Floats a, Floats b) => Lanes.Map(a, b, (x, y) => float.Max(x, y));

    public static Floats MinNative(Floats a, Floats b) => Lanes.Map(a, b, (x, y) => float.MinNative(x, y));

    public static Floats MaxNative(Floats a, Floats b) => Lanes.Map(a, b, (x, y) => float.MaxNative(x, y));

    public static Floats MinNumber(Floats a, Floats b) => Lanes.Map(a, b, (x, y) => float.MinNumber(x, y));

    public static Floats MaxNumber(Floats a, Floats b) => Lanes.Map(a, b, (x, y) => float.MaxNumber(x, y));

    public static Floats CopySign(Floats a, Floats b) => Lanes.Map(a, b, (x, y) => float.CopySign(x, y));

    public static Floats Equals(Floats a, Floats b) => Lanes.Map(a, b, (x, y) => Mask(x == y));

    public static Floats LessThan(Floats a, Floats b) => Lanes.Map(a, b, (x, y) => Mask(x < y));

    public static Floats LessThanOrEqual(Floats a, Floats b) => Lanes.Map(a, b, (x, y) => Mask(x <= y));

    public static Floats GreaterThan(Floats a, Floats b) => Lanes.Map(a, b, (x, y) => Mask(x > y));

    public static Floats GreaterThanOrEqual(Floats a, Floats b) => Lanes.Map(a, b, (x, y) => Mask(x >= y));

    public static Floats FusedMultiplyAdd(Floats a, Floats b, Floats c) =>
        Lanes.Map(a, b, c, (x, y, z) => float.FusedMultiplyAdd(x, y, z));

    public static Floats MultiplyAddEstimate(Floats a, Floats b, Floats c) =>
        Lanes.Map(a, b, c, (x, y, z) => float.MultiplyAddEstimate(x, y, z));

    public static Floats Lerp(Floats a, Floats b, Floats c) => Lanes.Map(a, b, c, (x, y, z) => float.Lerp(x, y, z));

    private static float Mask(bool holds) => BitConverter.Int32BitsToSingle(holds ? -1 : 0);

    private static float Pick(Lanes<float> lanes, int index) =>
        index == 0 ? lanes.X : index == 1 ? lanes.Y : index == 2 ? lanes.Z : index == 3 ? lanes.W : 0;
}
