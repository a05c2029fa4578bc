namespace Library;

public enum Shade : short { Dark = -2, Light = 7 }

public struct Point
{
    public float X;
    public Shade Shade;
    public DateTime When;
}

public struct Line
{
    public Point From, To;
}

public class Base<T>
{
    public T? Held;

    public string Pick(T value) => "generic";
    public string Pick(int value) => "int";
    public virtual int Size => 1;

    public class Inner<TOther>
    {
        public KeyValuePair<T, TOther> Pair;
    }
}

public class Middle : Base<int>
{
    public override int Size => 2;
}

public class Leaf : Middle
{
    public static int Sum(List<int> values)
    {
        int total = 0;
        foreach (int value in values)
        {
            total += Math.Abs(value);
        }
        return total;
    }

    public static string Choose<T>(Base<T> chooser, T value) => chooser.Pick(value) + chooser.Pick(1);
}
