// Members whose signatures, attributes, bodies and generated names the tests look at.
using Library;

namespace Zoo;

[AttributeUsage(AttributeTargets.All)]
public sealed class MarkAttribute(int number, string? text) : Attribute
{
    public int Number { get; } = number;
    public string? Text { get; } = text;
    public int[]? Sizes { get; set; }
    public bool Flag { get; set; }
    public Shade Shade { get; set; }
    public Type? Type { get; set; }
    public object? Boxed { get; set; }
}

[AttributeUsage(AttributeTargets.All)]
public sealed class GenericMarkAttribute<T>(T value) : Attribute
{
    public T Value { get; } = value;
}

[Mark(-5, "größe", Sizes = [16, 8], Flag = true, Shade = Shade.Dark, Type = typeof(Empty),
    Boxed = new object[] { 3u, "x" })]
public unsafe class Code : Leaf
{
    [GenericMark<long>(1L << 40)]
    public volatile int Counter;

    public static ReadOnlySpan<int> Table => [10, 20, 30];

    [Mark(1, null)]
    public static void Marked(int plain, [Mark(2, "")] int marked) { }

    public static Func<int, T> Capture<T>(T value)
    {
        Func<T> Local() => () => value;
        return index => Local()();
    }

    public static IEnumerable<int> Count()
    {
        yield return 1;
    }

    public static int Guarded(int[,] grid, Base<string>.Inner<int> inner, Point point)
    {
        try
        {
            grid[0, 1] += (new int[2, 3])[1, 1];
#line hidden
            grid[1, 1] = inner.Pair.Value;
#line 500 "Elsewhere.cs"
            return grid[1, 0] + new Base<int>().Pick(3).Length;
#line default
        }
        catch (InvalidOperationException error) when (error.HResult == 1)
        {
            return 1;
        }
        catch (ArgumentException)
        {
            return 2;
        }
        finally
        {
            grid[0, 0] = (int)point.X;
        }
    }

    public class Overloads<T>
    {
        public int Take(delegate*<int> function) => 1;
        public int Take(delegate*<long> function) => 2;
        public int Take(delegate*<ref int, void> function) => 3;
        public int Take(void* pointer) => 4;
        public int TakeAll() =>
            Take((delegate*<int>)0) + Take((delegate*<long>)0) + Take((delegate*<ref int, void>)0) + Take((void*)0);
    }
}

file struct Hidden;
