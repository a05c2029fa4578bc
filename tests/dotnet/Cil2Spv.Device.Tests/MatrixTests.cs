using System.Numerics;
using System.Runtime.Intrinsics.X86;

namespace Cil2Spv.Device.Tests;

/// <summary>The stand-in for a matrix's inverse gives the bits of the framework's vector code.</summary>
public class MatrixTests
{
    [Fact]
    public void InverseRoundsAsOnX64()
    {
        var random = new Random(4);
        for (int round = 0; round < 2000; round++)
        {
            // Small whole numbers, which are exact on every processor, also give singular matrices.
            bool whole = round % 2 == 0 || !Sse.IsSupported;
            Matrix4x4 matrix = default;
            for (int i = 0; i < 16; i++)
            {
                matrix[i / 4, i % 4] = whole ? random.Next(-1, 2) : random.NextSingle() - 0.5f;
            }
            Assert.Equal(Matrix4x4.Invert(matrix, out Matrix4x4 expected),
                MatrixStandIns.Invert(matrix, out Matrix4x4 actual));
            Assert.Equal(expected, actual);
        }
    }
}
