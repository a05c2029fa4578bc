namespace Cil2Spv.Language.Tests;

/// <summary>System.Linq inside a kernel.</summary>
public class LinqTests
{
    static int[][] Rows() => [.. Enumerable.Range(0, Items).Select(Row)];

    static int[] Row(int i) => [.. Enumerable.Range(i - 70, i % 5 + 1).Select(v => v * v % 31)];

    [Fact]
    public void EndsOfARow()
    {
        int[][] rows = Rows();
        Agree(i => rows[i].First() + 100 * rows[i].Last() + 10_000 * rows[i].Count(v => v > 9));
    }

    [Fact]
    public void StepsOverARowAndAList()
    {
        int[][] rows = Rows();
        List<int> weights = [3, -1, 4];
        Agree(i => rows[i].Zip(weights).Where(pair => pair.First > 4).Sum(pair => pair.First * pair.Second)
            + rows[i].Select((v, index) => (long)v << index).Skip(1).Take(2).Sum()
            + 1000 * rows[i].SkipWhile(v => v < 9).Concat(weights).Aggregate((hash, v) => hash * 3 + v)
            + weights.TakeWhile(weight => weight < i % 6).Index().Sum(pair => pair.Index + 1));
    }

    [Fact]
    public void AQueryInALoopAndInAnother()
    {
        int[][] rows = Rows()[..7];
        Agree(i =>
        {
            long total = 0;
            foreach (int divisor in from k in Enumerable.Range(1, i) where i % k == 0 select k)
            {
                total += rows.Select(row => row.Select(v => v % divisor).Max()).Sum();
            }

            return total;
        });
    }

    [Fact]
    public void AQueryRunsAgain() => Agree(i =>
    {
        IEnumerable<int> squares = Enumerable.Range(i, 4).Select(k => k * k);
        return squares.Sum() * squares.Count();
    });

    [Fact]
    public void ASelectorDoesNotRunForWhatIsPassedOver()
    {
        int[] array = [0, 0, 3, 5];
        List<int> list = [.. array];
        Agree(i => array.Select(v => i / v).Skip(2).Sum()
            + 1000 * list.Select(v => i / v).Select(v => v + 1).Take(3).Last()
            + 1000_000L * Enumerable.Range(0, 5).Select(v => i / v).Skip(1).Select(v => v * 2).ElementAt(i % 4));
    }

    [Fact]
    public void ASelectorAfterAFilterRunsForWhatSkipPassesOver()
    {
        int[] array = [0, 1, 2, 3];
        AgreeOn<DivideByZeroException>(i => array.Where(v => v >= i % 3).Select(v => i / v).Skip(1).Sum());
        Agree(i => array.Where(v => v < i % 4 * 2).Select(v => i / v).LastOrDefault(-1));
    }

    [Fact]
    public void SlicesOfAnySequence()
    {
        IEnumerable<int>[] sources = [Row(4), Row(3).ToList(), Array.AsReadOnly(Row(2)), Array.Empty<int>()];
        Agree(i => sources[i % 4].Select(v => v + i).Skip(i % 7 - 1).Select(v => v * 3).Take(i % 5 - 1).Sum()
            + 10_000 * sources[i % 4].Select(v => v + 1).ElementAtOrDefault(i % 9 - 1)
            + 1000_000 * sources[i % 4].LastOrDefault());
    }

    [Fact]
    public void NoElements() =>
        AgreeOn<InvalidOperationException>(i => Enumerable.Range(0, i).Where(k => k > 2).Max());

    [Fact]
    public void ANegativeCount() => AgreeOn<ArgumentOutOfRangeException>(i => Enumerable.Range(0, i - 2).Sum());

    [Fact]
    public void SequencesAreJoined()
    {
        int[][] rows = Rows()[..7];
        Agree(i => Fold(
            (from row in rows from v in row let scaled = v * i where scaled % 3 == 0 select scaled + row[0]).Sum(),
            rows[i % 7].Append(i).Prepend(3).Concat(Enumerable.Repeat(2, i % 3)).Aggregate((hash, v) => hash * 3 + v),
            rows[4].Where(v => v > i).DefaultIfEmpty(-1).Max(),
            rows[4].Zip(rows[3], rows[i % 7]).Sum(three => three.First * three.Second - three.Third),
            rows[4].SkipWhile((_, index) => index < i % 4).TakeWhile((_, index) => index < 2).Sum()));
    }

    [Fact]
    public void ElementsAreCast()
    {
        object?[] things = [1, "two", null, 4, 5.0];
        int[,] grid = { { 1, 2, 3 }, { 4, 5, 6 } };
        Agree(i => Fold(things.OfType<int>().Sum(v => v * i), grid.Cast<int>().Count(v => v > i % 7)));
        AgreeOn<InvalidCastException>(i => things.Take(i % 3).Cast<int>().Sum());
    }

    [Fact]
    public void ShortcutsRunNoFunctionForWhatTheyPassOver()
    {
        int[] array = [0, 4, 3, 5];
        Agree(i => Fold(
            Flag(array.Select(v => i / v).Any()),
            array.Select(v => i / v).Skip(i % 6).TryGetNonEnumeratedCount(out int count) ? count : -1,
            Flag(array.Select(v => i / v).Concat(array).Skip(i % 10).Any()),
            array.Where(v => i / v >= 0).Where(v => v < 5).Select(v => v + i).Last(),
            array.Append(7).Select(v => i / v).Skip(1).Sum()));
    }

    [Fact]
    public void JoinsAskTheirPartsForAnElement()
    {
        int[] array = [0, 4, 3, 5];
        Agree(i => Fold(
            array.Select(v => i / v).Concat(array.Select(v => v + i)).Last(),
            array.Select(v => i / v).Append(i).Last(),
            array.Select(v => i / v).Prepend(i).Select(v => v + 1).ElementAtOrDefault(i % 5 + 2),
            array.Select(v => i / v).DefaultIfEmpty().Cast<int>().Last(),
            array.Skip(i % 6).DefaultIfEmpty(9).ElementAtOrDefault(i % 3)));
    }

    [Fact]
    public void AStepDisposesOfItsSourceAsItEnds()
    {
        Agree(i =>
        {
            int[] log = [1];
            foreach (int value in Logged(log).Take(i % 4).Concat(Logged(log).TakeWhile(v => v < 2)).Append(9))
            {
                log[0] = log[0] * 3 + value;
            }

            return log[0];
        });

        static IEnumerable<int> Logged(int[] log)
        {
            try
            {
                yield return 1;
                yield return 2;
            }
            finally
            {
                log[0] *= 5;
            }
        }
    }

    [Fact]
    public void TheEndsOfJoinsRunTheSelectorsThatLinqRuns()
    {
        int[] array = [5, 3, 8, 1];
        Agree(i =>
        {
            int calls = 0;
            IEnumerable<int> query = array.Select(v => v + ++calls % 1);
            return Fold(
                query.Concat(query).Count(), calls,
                query.Concat(array).Concat(query).Contains(i % 9) ? 1 : 0, calls,
                query.Append(3).Contains(i % 9) ? 1 : 0, calls,
                query.Where(v => v > 2).Concat(query).ElementAtOrDefault(i % 9), calls,
                query.Prepend(2).Skip(i % 7).FirstOrDefault(), calls,
                query.Concat(query).Skip(3).Count(), calls);
        });
    }

    [Fact]
    public void SkipReadsAListByIndex() => Agree(i =>
    {
        List<int> list = [1, 2, 3];
        foreach (int value in list.Skip(1)) list[0] += value + i;
        return list[0];
    });

    [Fact]
    public void AListMayChangeUntilConcatReachesIt() => Agree(i =>
    {
        List<int> list = [1, 2];
        int sum = 0;
        foreach (int value in Enumerable.Repeat(-1, 2).Concat(list).Concat(list.Where(v => v > 1).Select(v => v + 1)))
        {
            sum += value < 0 ? list[0] += i : value;
        }

        return sum;
    });
}
