// The variables, methods and types that the manual's examples take for granted. The examples are compiled, not run.
// An example's own names hide these.
static class Given
{
    public static GpuDevice gpu = Gpu.Default;
    public static int m, k, n, year, regionCount;
    public static double start, drift, volatility;
    public static GpuBuffer<float> readings = gpu.Allocate<float>(1);
    public static float slope;
    public static float[,] heights = new float[1, 1];
    public static string label = "";
    public static float[] a = [], b = [], c = [], noise = [], initial = [], speeds = [], positions = [];
    public static int[] values = [], total = [], numbers = [], pixels = [];
    public static double[] prices = [];
    public static Sale[] sales = [];
    public static Trade[] trades = [];
    public static Order[] newOrders = [];
    public static float[] scene = [], orderPrices = [], left = [], right = [];
    public static ProgressBar bar = new();
    public static CancellationToken cancel;

    public static int Trace(float[] shapes, int pixel) => (int)shapes[pixel];

    [GpuKernel]
    public static void Diffuse(int i, ReadOnlySpan<float> from, Span<float> to) => to[i] = from[i] / 2;
}

record struct Sale(int Year, int Region, decimal Price, int Quantity);

record struct Order(int Id, int Quantity);

record struct Trade(int Id, bool IsBuy, double Price);

sealed class ProgressBar
{
    public double Value { get; set; }
}

sealed class Tree
{
    public float Height { get; set; }

    public bool IsRipe() => Height > 2;
}

static class Climate
{
    public static float Warmth { get; set; }
}
