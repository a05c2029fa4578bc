using System.Numerics;

namespace Cil2Spv.Device;

/// <summary>
/// Inverts by cofactors, rounding as the CLR does on x64. The framework's portable IL groups the terms differently, so
/// its last bits differ.
/// </summary>
[Replaces("System.Numerics.Matrix4x4")]
internal static class MatrixStandIns
{
    public static bool Invert(Matrix4x4 matrix, out Matrix4x4 result)
    {
        Matrix4x4 columns = Matrix4x4.Transpose(matrix);
        Minors left = new(columns.X, columns.Y), right = new(columns.Z, columns.W);
        Vector4 firstRow = right.EvenCofactors(columns.Y);
        float determinant = Vector4.Dot(firstRow, columns.X);
        bool singular = determinant == 0;
        Matrix4x4 adjugate = Matrix4x4.Create(
            firstRow, right.OddCofactors(columns.X), left.EvenCofactors(columns.W), left.OddCofactors(columns.Z));
        result = adjugate * (singular ? float.NaN : 1 / determinant);
        return !singular;
    }

    // a b - c d
    private static float Cross(float a, float b, float c, float d) => float.MultiplyAddEstimate(-c, d, a * b);

    // The 2x2 determinants of two columns, named for their rows.
    private readonly struct Minors(Vector4 u, Vector4 v)
    {
        private readonly float xy = Cross(u.X, v.Y, u.Y, v.X), xz = Cross(u.X, v.Z, u.Z, v.X);
        private readonly float xw = Cross(u.X, v.W, u.W, v.X), yz = Cross(u.Y, v.Z, u.Z, v.Y);
        private readonly float yw = Cross(u.Y, v.W, u.W, v.Y), zw = Cross(u.Z, v.W, u.W, v.Z);

        public Vector4 EvenCofactors(Vector4 c) => new(
            Cross(c.Y, zw, c.Z, yw) + (c.W * yz),
            Cross(c.Z, xw, c.W, xz) - (c.X * zw),
            Cross(c.X, yw, c.Y, xw) + (c.W * xy),
            Cross(c.Y, xz, c.Z, xy) - (c.X * yz));

        // The even ones negated, with their terms in another order.
        public Vector4 OddCofactors(Vector4 c) => new(
            Cross(c.Z, yw, c.W, yz) - (c.Y * zw),
            Cross(c.X, zw, c.Z, xw) + (c.W * xz),
            Cross(c.Y, xw, c.W, xy) - (c.X * yw),
            Cross(c.X, yz, c.Y, xz) + (c.Z * xy));
    }
}
