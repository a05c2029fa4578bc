using System.Numerics;

namespace Cil2Spv.Library.Tests;

/// <summary>The System.Numerics vectors, quaternions, planes and matrices.</summary>
public class VectorTests
{
    [Fact]
    public void Vector2Arithmetic() => Agree(i =>
    {
        Vector2 a = Any(i, 0).AsVector2(), b = Edges(i).AsVector2();
        return Fold(
            Floats(a + b, a - b, a * b, a / b, -b, 3 * a / 7, Vector2.Normalize(a), Vector2.SquareRoot(b),
                Vector2.Abs(b)),
            Reals(Vector2.Dot(a, b), Vector2.Cross(a, b), Vector2.Distance(a, b), Vector2.Sum(a), a[i % 2]),
            Flags(a == b, b.Equals(b), Vector2.LessThanAll(a, b), Vector2.Any(b, 1)));
    });

    [Fact]
    public void Vector3Arithmetic() => Agree(i =>
    {
        Vector3 a = Any(i, 0).AsVector3(), b = Edges(i).AsVector3();
        return Fold(
            Floats(a + b, a / b, -b, Vector3.Cross(a, b), Vector3.Normalize(a), new Vector3(a.AsVector2(), i)),
            Floats(Vector3.Min(a, b), Vector3.Clamp(b, -Vector3.One, a), Vector3.FusedMultiplyAdd(a, a, b),
                a.WithElement(i % 3, 5)),
            Reals(Vector3.Dot(a, b), b.Length(), Vector3.DistanceSquared(a, b), Vector3.Sum(a)),
            Flags(a != b, b.Equals(b), Vector3.GreaterThanAny(a, b), Vector3.EqualsAll(b, b)));
    });

    [Fact]
    public void OrderOfLanes() => Agree(i =>
    {
        Vector4 a = Edges(i), b = Vector4.Shuffle(a, 1, 0, 3, (byte)(i % 5));
        return Fold(
            Floats(Vector4.Min(a, b), Vector4.Max(a, b), Vector4.MinNumber(a, b), Vector4.MaxNumber(a, b),
                Vector4.MinNative(a, b)),
            Floats(Vector4.MaxNative(a, b), Vector4.MinMagnitude(a, b), Vector4.MaxMagnitudeNumber(a, b),
                Vector4.CopySign(b, Any(i, 1))),
            Masks(Vector4.Equals(a, b), Vector4.LessThan(a, b), Vector4.LessThanOrEqual(a, b),
                Vector4.GreaterThanOrEqual(a, b)),
            Floats(Vector4.ConditionalSelect(Vector4.GreaterThan(a, b), a, b)));
    });

    [Fact]
    public void KindsOfLanes() => Agree(i =>
    {
        Vector4 a = Edges(i);
        return Fold(
            Masks(Vector4.IsNaN(a), Vector4.IsFinite(a), Vector4.IsInteger(a), Vector4.IsOddInteger(a),
                Vector4.IsNormal(a)),
            Masks(Vector4.IsZero(a), Vector4.IsInfinity(a), ~Vector4.IsPositiveInfinity(a),
                Vector4.IsNegative(Any(i, 2))),
            Fold(Vector4.Count(a, 1), Vector4.IndexOf(a, 1), Vector4.LastIndexOf(a, 0), Flag(Vector4.None(a, 0))),
            Floats(Vector4.Round(a), Vector4.Truncate(a), Vector4.Round(a, (MidpointRounding)(i % 5)), Any(i, 3) >> 1));
    });

    [Fact]
    public void FunctionsOfLanes() => Agree(i =>
    {
        Vector4 a = Any(i, 0) / 4, positive = Vector4.Abs(a);
        return Fold(
            Roughly(Vector4.Sin(a), Vector4.Cos(a), Vector4.SinCos(a).Cos, Vector4.Exp(a), Vector4.Log(positive)),
            Roughly(Vector4.Log2(positive), Vector4.Hypot(a, Vector4.One), Vector4.Cross(a, Any(i, 5))),
            Floats(Vector4.DegreesToRadians(a), Vector4.RadiansToDegrees(a),
                Vector4.Lerp(Whole(i, 1), Whole(i, 2), 0.25f)));
    });

    [Fact]
    public void VectorsInMemory() => AgreeOn<ArgumentException>(i =>
    {
        Span<float> floats = stackalloc float[8];
        Any(i, 0).CopyTo(floats[(i % 6)..]);
        Any(i, 1).AsVector3().StoreUnsafe(ref floats[i % 5]);
        return Fold(Reals<float>(floats), Floats(new Vector4(floats[1..]), Vector4.LoadUnsafe(ref floats[i % 4])));
    });

    [Fact]
    public void LaneOutOfRange() =>
        AgreeOn<ArgumentOutOfRangeException>(i => Bits(Any(i, 0).AsVector3()[i % 40]));

    [Fact]
    public void Quaternions() => Agree(i =>
    {
        Quaternion p = Quaternion.Normalize(Any(i, 0).AsQuaternion());
        Quaternion q = Quaternion.Normalize(Any(i, 7).AsQuaternion());
        return Fold(
            Floats(p, p + q, -p, Quaternion.Inverse(q * 2), Whole(i, 1).AsQuaternion() * Whole(i, 2).AsQuaternion()),
            Roughly(p / q, Quaternion.Lerp(p, q, 0.3f), Quaternion.Slerp(p, q, 0.3f),
                Quaternion.CreateFromYawPitchRoll(p.X, p.Y, q.Z)),
            Roughly(Quaternion.CreateFromAxisAngle(Vector3.UnitY, i),
                Quaternion.CreateFromRotationMatrix(Matrix4x4.CreateFromQuaternion(p))),
            Flags(p.IsIdentity, p == q));
    });

    [Fact]
    public void Planes() => Agree(i =>
    {
        var plane = Plane.CreateFromVertices(Vector3.UnitX, Any(i, 1).AsVector3(), Whole(i, 2).AsVector3());
        return Fold(
            Floats(plane, Plane.Normalize(new(Any(i, 3)))),
            Reals(Plane.DotCoordinate(plane, Vector3.One), Plane.DotNormal(plane, Vector3.Pi)),
            Roughly(Plane.Transform(plane, Matrix4x4.CreateRotationX(i)), Plane.Transform(plane, Quaternion.Identity)),
            Roughly(Matrix4x4.CreateReflection(plane), Matrix4x4.CreateShadow(Vector3.One, plane)));
    });

    [Fact]
    public void Matrix4x4Arithmetic() => Agree(i =>
    {
        Matrix4x4 a = Matrix4x4.Create(Whole(i, 0), Whole(i * 3, 1), Whole(i * i, 2), Whole(i / 2, 3));
        Matrix4x4 b = Matrix4x4.Transpose(a);
        b[i % 4, i / 4 % 4] = 3;
        return Fold(
            Flags(Matrix4x4.Invert(a, out Matrix4x4 inverse), a == b, a.IsIdentity),
            Floats(inverse, a * b, a - b + -a, Matrix4x4.Lerp(a, b, 0.5f), b.WithRow(i % 4, a[i / 4 % 4])),
            Floats(Vector3.TransformNormal(Whole(i, 5).AsVector3(), a), Vector3.Reflect(a.Translation, b.Translation)),
            Bits((a * 0.37f).GetDeterminant()));
    });

    [Fact]
    public void Cameras() => AgreeOn<ArgumentOutOfRangeException>(i =>
    {
        Vector3 eye = Any(i, 0).AsVector3(), target = Whole(i, 1).AsVector3();
        return Fold(
            Floats(Matrix4x4.CreateLookAt(eye, target, Vector3.UnitY),
                Matrix4x4.CreateWorld(eye, target, Vector3.UnitZ)),
            Floats(Matrix4x4.CreateBillboard(eye, target, Vector3.UnitY, Vector3.UnitZ),
                Matrix4x4.CreateViewport(1, 2, i, 4, 0, 1)),
            Floats(Matrix4x4.CreateOrthographic(i, 2, 1, 9), Matrix4x4.CreatePerspective(4, 3, i % 50, 100)),
            Roughly(Matrix4x4.CreatePerspectiveFieldOfView(1, 1.5f, 1, i + 2), Matrix4x4.CreateRotationZ(i, eye)));
    });

    [Fact]
    public void Decomposition() => Agree(i =>
    {
        Matrix4x4 matrix = Matrix4x4.CreateScale(Any(i, 0).AsVector3()) * Matrix4x4.CreateRotationY(i * 0.1f);
        bool done = Matrix4x4.Decompose(matrix, out Vector3 scale, out Quaternion rotation, out Vector3 translation);
        return Fold(Flag(done), Roughly(scale, translation), Roughly(rotation));
    });

    [Fact]
    public void Matrix3x2Arithmetic() => Agree(i =>
    {
        Matrix3x2 a = Matrix3x2.Create(Whole(i, 0).AsVector2(), Whole(i * 3, 1).AsVector2(), new(i, 2));
        return Fold(
            Flags(Matrix3x2.Invert(a, out Matrix3x2 inverse), a.IsIdentity),
            Floats(inverse, a * Matrix3x2.CreateScale(2, i), -a + a, Matrix3x2.Lerp(a, Matrix3x2.Identity, 0.5f)),
            Floats(Vector2.Transform(Whole(i, 4).AsVector2(), a), a[i % 3]),
            Roughly(Matrix3x2.CreateRotation(i * 0.1f, Vector2.One), Matrix3x2.CreateSkew(i * 0.01f, 0.2f)));
    });

    private static Vector4 Any(int i, int salt) =>
        new(Plain(i, salt), Plain(i * 3, salt + 1), Plain(i * 7, salt + 2), Plain(i, salt + 3));

    // Sums and products of these are exact, fused or not.
    private static Vector4 Whole(int i, int salt) => Vector4.Round(Any(i, salt));

    private static Vector4 Edges(int i) => new((float)X(i), (float)Y(i), (float)X(143 - i), 1);

    private static long Masks(params ReadOnlySpan<Vector4> masks)
    {
        long bits = 0;
        foreach (Vector4 mask in masks) bits = (bits << 4) + mask.ExtractMostSignificantBits();
        return bits;
    }
}
