using Cil2Spv;

static class Settings
{
    public static int? Limit;
}

static class Table<T>
{
    public static readonly int Size = typeof(T).Name.Length;
}

class Shape
{
    public int Result;

    public virtual int Area => -1;
}

sealed class Square : Shape
{
    public int Side;

    public override int Area => Side * Side;
}

enum Side
{
    Left,
}

readonly record struct Point(int X, int Y);

readonly record struct Label(string Text, int Weight);

readonly ref struct Window(int[] items, int step)
{
    public readonly int Step = step;
    public readonly int[] Items = items;
}

static class Windows
{
    [GpuKernel]
    public static void Add(int i, Window window) => window.Items[i] += window.Step;
}

sealed class LimitException<T>(T limit) : Exception("Over the limit.")
{
    public T Limit => limit;
}

sealed class SecretException() : Exception("No secret for 0.");

static class Secret
{
    static readonly int[] Keys = [.. Enumerable.Range(10, 10)];

    public static int Scramble(int number) =>
        number == 0 ? throw new SecretException() : Keys[number] * number;
}

readonly record struct Tally<T>(T Count) where T : System.Numerics.INumber<T>
{
    public static Tally<T> operator +(Tally<T> left, Tally<T> right) => new(left.Count + right.Count);
}
