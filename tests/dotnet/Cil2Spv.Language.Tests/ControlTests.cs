namespace Cil2Spv.Language.Tests;

public class ControlTests
{
    struct Countdown(int from)
    {
        public int Current { get; private set; } = from + 1;

        public readonly Countdown GetEnumerator() => this;

        public bool MoveNext() => --Current > 0;
    }

    [Fact]
    public void ExitsFromNestedLoops() => Agree(i =>
    {
        long hash = 0;
        for (int a = 0; a < 5; a++)
        {
            for (int b = 0; b < 5; b++)
            {
                for (int c = 0; c < 5; c++)
                {
                    int key = (a * 25 + b * 5 + c + i) % 47;
                    if (key == 3) continue;
                    if (key == 11) break;
                    if (key == 19 && i % 2 == 0) goto NextOuter;
                    if (key == 40 && a > 2) return hash;
                    hash = Fold(hash, key);
                }
            }
        NextOuter:
            hash++;
        }
        return -hash;
    });

    [Fact]
    public void IrreducibleLoop() => Agree(i =>
    {
        long hash = i;
        int left = i % 9;
        if (i % 2 == 0) goto Second;
    First:
        hash = Fold(hash, 1);
        if (--left < 0) return hash;
    Second:
        hash = Fold(hash, 2);
        if (hash % 3 == 0 && --left > 0) goto Second;
        goto First;
    });

    [Fact]
    public void SwitchWithGotoCase() => Agree(i =>
    {
        long total = 0;
        switch (i % 8 * (i > 100 ? 1000 : 1))
        {
            case 0: total += 1; goto case 3;
            case 1 or 2: total += 10; break;
            case 3: total += 100; goto default;
            case 4000: return -1;
            default: total += i; break;
        }
        return total;
    });

    [Fact]
    public void Patterns() => Agree(i => (i % 7, Left(i)) switch
    {
        (0, _) => 1,
        (_, < 0 and > int.MinValue) => 2,
        (var day, long.MaxValue) when day > 3 => day,
        _ => (ReadOnlySpan<int>)[i % 2, 5, i % 3] is [1, .., var last] ? 10 + last : 20,
    });

    [Fact]
    public void ShortCircuitsSkipSideEffects() => Agree(i =>
    {
        int count = 0;
        bool result = i % 2 == 0 && ++count > 0 || i % 3 == 0 && (count += 10) > 10 || count++ == 0;
        return Fold(count, Flag(result));
    });

    [Fact]
    public void OwnEnumerator() => Agree(i =>
    {
        long hash = 0;
        foreach (int number in new Countdown(i % 10)) hash = Fold(hash, number);
        return hash;
    });

    // Each level wraps the one below in ten conditions; drivers have gone wrong past eighty.
    interface ILevel
    {
        static abstract long Enter(int budget, long hash);
    }

    struct Bottom : ILevel
    {
        public static long Enter(int budget, long hash) => hash + budget;
    }

    struct Level<TBelow> : ILevel where TBelow : ILevel
    {
        public static long Enter(int budget, long hash) =>
            Step(ref budget, ref hash) && Step(ref budget, ref hash)
            && Step(ref budget, ref hash) && Step(ref budget, ref hash)
            && Step(ref budget, ref hash) && Step(ref budget, ref hash)
            && Step(ref budget, ref hash) && Step(ref budget, ref hash)
            && Step(ref budget, ref hash) && Step(ref budget, ref hash)
                ? TBelow.Enter(budget, hash) * 3
                : hash;

        static bool Step(ref int budget, ref long hash) => (hash = hash * 5 + 1000 / (budget + 1)) != 0 && budget-- > 0;
    }

    [Fact]
    public void ConditionsNestedAHundredDeep() =>
        Agree(i => Level<Level<Level<Level<Level<Level<Level<Level<Level<Level<Bottom>>>>>>>>>>.Enter(i, 1));
}
