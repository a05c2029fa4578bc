namespace Cil2Spv.Device;

/// <summary>
/// The polynomials P at the heart of the elementary functions. Each is a minimax fit, by Remez's algorithm, of the
/// relative error of the formula in its summary. The coefficients were rounded from the lowest up, refitting the rest
/// each time. The errors given, for float and for double, are those of the rounded coefficients.
/// </summary>
internal static class Polynomials<T>
    where T : System.Numerics.IBinaryFloatingPointIeee754<T>
{
    /// <summary>e^x = 1 + x + x^2 P(x), |x| up to ln(2) / 2. Errors: 2^-31.0, 2^-61.5.</summary>
    public static Real<T> Exp(Real<T> x) => typeof(T) == typeof(float)
        ? new Horner(x, 0.00019740466f).Then(0.0013933721f).Then(0.008333569f).Then(0.041666478f).Then(0.16666666f)
            .Then(0.5f).Sum
        : new Horner(x, 2.088961292271445e-09).Then(2.510926134362776e-08).Then(2.755735271308119e-07)
            .Then(2.755724359914708e-06).Then(2.480158723757471e-05).Then(0.00019841269886700964)
            .Then(0.0013888888888923825).Then(0.008333333333321414).Then(0.04166666666666661)
            .Then(0.16666666666666677).Then(0.5).Sum;

    /// <summary>ln(1 + x) = x + x^2 P(x), 1 + x from sqrt(1/2) to sqrt(2). Errors: 2^-27.8, 2^-58.9.</summary>
    public static Real<T> Log(Real<T> x) => typeof(T) == typeof(float)
        ? new Horner(x, -0.0762396f).Then(0.12909088f).Then(-0.13244563f).Then(0.14181134f).Then(-0.16608766f)
            .Then(0.20002003f).Then(-0.250016f).Then(0.33333325f).Then(-0.49999988f).Sum
        : new Horner(x, -0.024534451530957048).Then(0.05735960246437522).Then(-0.06285351464616186)
            .Then(0.054041612867834224).Then(-0.05320142745675749).Then(0.05818798491586394)
            .Then(-0.06271067458231616).Then(0.06675192470186826).Then(-0.0714187655209972).Then(0.07691699958018393)
            .Then(-0.08333352713527628).Then(0.09090934659978071).Then(-0.10000000151635909).Then(0.11111110469920168)
            .Then(-0.12499999986440458).Then(0.14285714294827598).Then(-0.16666666666870816).Then(0.19999999999935744)
            .Then(-0.24999999999999087).Then(0.3333333333333349).Then(-0.5).Sum;

    /// <summary>atanh(x) = x + x^3 / 3 + x^5 P(x^2), |x| up to 0.1716. Errors: 2^-36.8, 2^-73.4.</summary>
    public static Real<T> Atanh(Real<T> x) => typeof(T) == typeof(float)
        ? new Horner(x, 0.11709701f).Then(0.14273548f).Then(0.20000076f).Sum
        : new Horner(x, 0.05990576072671785).Then(0.05837928590817812).Then(0.06668130276664382)
            .Then(0.07692279266929075).Then(0.09090909421233223).Then(0.1111111110890053).Then(0.14285714285721904)
            .Then(0.1999999999999999).Sum;

    /// <summary>sinh(x) = x + x^3 P(x^2), |x| up to ln(2) / 2. Errors: 2^-34.1, 2^-61.7.</summary>
    public static Real<T> Sinh(Real<T> x) => typeof(T) == typeof(float)
        ? new Horner(x, 0.00019958471f).Then(0.008333192f).Then(0.16666667f).Sum
        : new Horner(x, 2.5109285469842848e-08).Then(2.7557243535475156e-06).Then(0.00019841269886754245)
            .Then(0.0083333333333214).Then(0.16666666666666677).Sum;

    /// <summary>cosh(x) = 1 + x^2 P(x^2), |x| up to ln(2) / 2. Errors: 2^-33.2, 2^-69.9.</summary>
    public static Real<T> Cosh(Real<T> x) => typeof(T) == typeof(float)
        ? new Horner(x, 0.0013935784f).Then(0.041666456f).Then(0.5f).Sum
        : new Horner(x, 2.0921781550060408e-09).Then(2.7557251789767313e-07).Then(2.4801587349226837e-05)
            .Then(0.0013888888888873277).Then(0.041666666666666685).Then(0.5).Sum;

    /// <summary>tanh(x) = x + x^3 P(x^2), |x| up to 0.75. Errors: 2^-29.1, 2^-59.2.</summary>
    public static Real<T> Tanh(Real<T> x) => typeof(T) == typeof(float)
        ? new Horner(x, 0.0017417576f).Then(-0.007665813f).Then(0.021457793f).Then(-0.053894535f).Then(0.1333272f)
            .Then(-0.33333316f).Sum
        : new Horner(x, -1.4862292804162339e-06).Then(9.494433414195336e-06).Then(-3.362028818399078e-05)
            .Then(9.344598833598422e-05).Then(-0.0002376219287320229).Then(0.0005895602294104522)
            .Then(-0.0014557314335402313).Then(0.003592112161496551).Then(-0.008863233868360635)
            .Then(0.021869488424045052).Then(-0.0539682539637835).Then(0.13333333333324351).Then(-0.3333333333333327)
            .Sum;

    /// <summary>sin(x) = x + x^3 P(x^2), |x| up to 0.801. Errors: 2^-27.7, 2^-57.5.</summary>
    public static Real<T> Sin(Real<T> x) => typeof(T) == typeof(float)
        ? new Horner(x, -0.00019505149f).Then(0.008332093f).Then(-0.16666654f).Sum
        : new Horner(x, 1.5889717626183065e-10).Then(-2.5050636666713076e-08).Then(2.7557312921880804e-06)
            .Then(-0.00019841269827609599).Then(0.008333333333319703).Then(-0.1666666666666662).Sum;

    /// <summary>cos(x) = 1 - x^2 / 2 + x^4 P(x^2), |x| up to 0.801. Errors: 2^-32.6, 2^-63.5.</summary>
    public static Real<T> Cos(Real<T> x) => typeof(T) == typeof(float)
        ? new Horner(x, 2.4413828e-05f).Then(-0.001388714f).Then(0.04166664f).Sum
        : new Horner(x, -1.1354103112135396e-11).Then(2.08756158281191e-09).Then(-2.755731355984918e-07)
            .Then(2.4801587286734802e-05).Then(-0.0013888888888869725).Then(0.041666666666666574).Sum;

    /// <summary>asin(x) = x + x^3 P(x^2), |x| up to 1/2. Errors: 2^-27.6, 2^-55.9.</summary>
    public static Real<T> Asin(Real<T> x) => typeof(T) == typeof(float)
        ? new Horner(x, 0.042210422f).Then(0.024152853f).Then(0.045475908f).Then(0.07495253f).Then(0.16666754f).Sum
        : new Horner(x, 0.031958321714501005).Then(-0.01629309861418977).Then(0.019573260211394668)
            .Then(0.006511099140666078).Then(0.012173220034369667).Then(0.01388460789899985).Then(0.01735977010783094)
            .Then(0.022371753593132274).Then(0.03038195932813016).Then(0.044642856823566474).Then(0.07500000000342925)
            .Then(0.16666666666665383).Sum;

    /// <summary>atan(x) = x + x^3 P(x^2), |x| up to 1. Errors: 2^-28.5, 2^-57.6.</summary>
    public static Real<T> Atan(Real<T> x) => typeof(T) == typeof(float)
        ? new Horner(x, -0.0017914498f).Then(0.010904347f).Then(-0.031157497f).Then(0.057935618f).Then(-0.0840205f)
            .Then(0.10951654f).Then(-0.14264126f).Then(0.19998536f).Then(-0.333333f).Sum
        : new Horner(x, 1.3228502770986556e-05).Then(-0.00015219658671873816).Then(0.0008314945005063284)
            .Then(-0.0028854319506997116).Then(0.0071975547273335615).Then(-0.01390213196617393)
            .Then(0.02198662759314314).Then(-0.029905401467516184).Then(0.03664295650312596)
            .Then(-0.04219234432498829).Then(0.047223452513832295).Then(-0.05253525996091582)
            .Then(0.05880529666261634).Then(-0.06666404406236776).Then(0.07692279887762697).Then(-0.0909090700778981)
            .Then(0.11111111007346859).Then(-0.1428571428258842).Then(0.19999999999951756).Then(-0.3333333333333307)
            .Sum;

    // Coefficients are written into the code, since a table would cost loads.
    private readonly struct Horner(Real<T> x, Real<T> sum)
    {
        public Horner(Real<T> x, double highest)
            : this(x, Real<T>.FromDouble(highest))
        {
        }

        public Horner(Real<T> x, float highest)
            : this(x, (Real<T>)highest)
        {
        }

        public Real<T> Sum => sum;

        public Horner Then(float coefficient) => new(x, Real<T>.MultiplyAdd(sum, x, coefficient));

        public Horner Then(double coefficient) => new(x, Real<T>.MultiplyAdd(sum, x, Real<T>.FromDouble(coefficient)));
    }
}
