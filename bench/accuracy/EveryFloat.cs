namespace Cil2Spv.Accuracy;

/// <summary>Judges a function of one float at every argument, by its double version on the same device.</summary>
internal static class EveryFloat
{
    private const int RunBits = 10;

    /// <summary>In ULP of the true value, with the first argument of the run that has it.</summary>
    public static (double Error, float Near) FindWorst(GpuDevice device, Function function)
    {
        float[] worst = new float[1 << (32 - RunBits)];
        device.For(0, worst.Length, run =>
        {
            double error = 0;
            for (int i = 0; i < 1 << RunBits; i++)
            {
                float x = BitConverter.Int32BitsToSingle((run << RunBits) + i);
                error = Math.Max(error, Error(function.Apply(x, 1), function.Apply((double)x, 1)));
            }
            worst[run] = (float)error;
        });
        float largest = worst.Max();
        return (largest, BitConverter.Int32BitsToSingle(Array.IndexOf(worst, largest) << RunBits));
    }

    private static double Error(float result, double truth)
    {
        if (!float.IsFinite(result) || !float.IsFinite((float)truth))
        {
            return result.Equals((float)truth) ? 0 : double.PositiveInfinity;
        }
        return Math.ScaleB(Math.Abs(result - truth), 23 - Math.Max(Math.ILogB(truth), -126));
    }
}
