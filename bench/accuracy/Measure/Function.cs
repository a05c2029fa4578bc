using System.Numerics;

namespace Cil2Spv.Accuracy;

/// <summary>The functions whose results IEEE 754 leaves open.</summary>
public enum Function
{
    Sin,
    Cos,
    SinCosSin,
    SinCosCos,
    Tan,
    Asin,
    Acos,
    Atan,
    Atan2,
    Sinh,
    Cosh,
    Tanh,
    Asinh,
    Acosh,
    Atanh,
    Exp,
    Exp2,
    Exp10,
    ExpM1,
    Exp2M1,
    Exp10M1,
    Log,
    Log2,
    Log10,
    LogInBase,
    LogP1,
    Log2P1,
    Log10P1,
    Pow,
    Cbrt,
    RootN,
    Hypot,
    SinPi,
    CosPi,
    TanPi,
    AsinPi,
    AcosPi,
    AtanPi,
    Atan2Pi,
}

internal static class Functions
{
    /// <summary>Calls the framework's function, on the CLR or in a kernel. Those of one argument ignore y.</summary>
    public static T Apply<T>(this Function function, T x, T y)
        where T : IFloatingPointIeee754<T> => function switch
        {
            Function.Sin => T.Sin(x),
            Function.Cos => T.Cos(x),
            Function.SinCosSin => T.SinCos(x).Sin,
            Function.SinCosCos => T.SinCos(x).Cos,
            Function.Tan => T.Tan(x),
            Function.Asin => T.Asin(x),
            Function.Acos => T.Acos(x),
            Function.Atan => T.Atan(x),
            Function.Atan2 => T.Atan2(x, y),
            Function.Sinh => T.Sinh(x),
            Function.Cosh => T.Cosh(x),
            Function.Tanh => T.Tanh(x),
            Function.Asinh => T.Asinh(x),
            Function.Acosh => T.Acosh(x),
            Function.Atanh => T.Atanh(x),
            Function.Exp => T.Exp(x),
            Function.Exp2 => T.Exp2(x),
            Function.Exp10 => T.Exp10(x),
            Function.ExpM1 => T.ExpM1(x),
            Function.Exp2M1 => T.Exp2M1(x),
            Function.Exp10M1 => T.Exp10M1(x),
            Function.Log => T.Log(x),
            Function.Log2 => T.Log2(x),
            Function.Log10 => T.Log10(x),
            Function.LogInBase => T.Log(x, y),
            Function.LogP1 => T.LogP1(x),
            Function.Log2P1 => T.Log2P1(x),
            Function.Log10P1 => T.Log10P1(x),
            Function.Pow => T.Pow(x, y),
            Function.Cbrt => T.Cbrt(x),
            Function.RootN => T.RootN(x, short.CreateSaturating(y)),
            Function.Hypot => T.Hypot(x, y),
            Function.SinPi => T.SinPi(x),
            Function.CosPi => T.CosPi(x),
            Function.TanPi => T.TanPi(x),
            Function.AsinPi => T.AsinPi(x),
            Function.AcosPi => T.AcosPi(x),
            Function.AtanPi => T.AtanPi(x),
            Function.Atan2Pi => T.Atan2Pi(x, y),
            _ => throw new ArgumentOutOfRangeException(nameof(function)),
        };

    public static bool TakesTwo(this Function function) => function
        is Function.Atan2 or Function.Atan2Pi or Function.LogInBase or Function.Pow or Function.RootN or Function.Hypot;
}
