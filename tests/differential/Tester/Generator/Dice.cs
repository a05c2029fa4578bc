namespace Differential.Generator;

/// <summary>The generator's choices. A seeded Random gives the same numbers on every machine.</summary>
sealed class Dice(int seed)
{
    // Neighbouring seeds of Random start with related numbers, so they are scattered first.
    readonly Random random = new((int)((ulong)seed * 0x9E3779B97F4A7C15 >> 33));
    int names;

    public bool Chance(int percent) => random.Next(100) < percent;

    public int Between(int low, int high) => random.Next(low, high + 1);

    public T Pick<T>(params IReadOnlyList<T> items) => items[random.Next(items.Count)];

    /// <summary>Runs one of the makers. One whose weight is 0 is never chosen.</summary>
    public T Weighted<T>(params (int Weight, Func<T> Make)[] choices) => Choose(choices)();

    /// <summary>Likewise for actions.</summary>
    public void Do(params (int Weight, Action Run)[] choices) => Choose(choices)();

    public string Repeat(int low, int high, Func<string> make) =>
        string.Concat(Enumerable.Range(0, Between(low, high)).Select(_ => make()));

    public string NewName(string prefix) => $"{prefix}{names++}";

    T Choose<T>((int Weight, T Item)[] choices)
    {
        int roll = random.Next(choices.Sum(choice => choice.Weight));
        return choices.First(choice => (roll -= choice.Weight) < 0).Item;
    }
}
