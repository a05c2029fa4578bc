namespace Cil2Spv.Language.Tests;

/// <summary>Objects that are made in a loop and outlive their iteration.</summary>
public class LoopObjectTests
{
    sealed record Point(long X, long Y);

    sealed record Segment(Point From, Point To);

    sealed class Cell
    {
        public int Value;
    }

    sealed class Link
    {
        public readonly Link?[] Children = new Link?[2];
        public Link? Next;
    }

    [Fact]
    public void AnObjectHoldsBothTheHostsAndTheKernelsOwn()
    {
        Link tail = new() { Next = new() };
        Agree(i =>
        {
            Link root = new();
            root.Children[i % 2] = new Link { Next = root };
            root.Next = tail;
            int length = 0;
            for (Link? link = root.Children[0] ?? root; link is not null; link = link.Next) length++;
            return length;
        });
    }

    [Fact]
    public void AnImmutableObjectIsReplaced() => Agree(i =>
    {
        Point point = new(i, 1);
        for (int step = 0; step < i % 11; step++) point = point with { X = point.Y, Y = point.X + point.Y };
        return Fold(point.X, point.Y);
    });

    [Fact]
    public void OlderObjectsKeepTheirValuesAndIdentities() => Agree(i =>
    {
        Cell best = new(), second = best, latest = best;
        for (int step = 0; step < i % 13; step++)
        {
            latest = new();
            latest.Value += (i + 7) * step % 17;
            if (latest.Value > best.Value) (second, best) = (best, latest);
            second.Value--;
        }

        return Fold(best.Value, second.Value, latest.Value, Flag(best == latest), Flag(best == second));
    });

    [Fact]
    public void AnObjectKeepsThoseThatItHolds() => Agree(i =>
    {
        Point last = new(0, i);
        Segment longest = new(last, last);
        for (int step = 1; step < i % 9; step++)
        {
            Segment next = new(last, last = new(last.Y * step % 23, step));
            if (next.To.X - next.From.X > longest.To.X - longest.From.X) longest = next;
        }

        return Fold(longest.From.X, longest.From.Y, longest.To.X, longest.To.Y, last.X);
    });

    [Fact]
    public void AReferenceIntoAnObjectKeepsIt() => Agree(i =>
    {
        ref int kept = ref new Cell().Value;
        for (int step = 0; step < i % 7; step++)
        {
            Cell cell = new() { Value = step + i };
            if (step % 3 == 0) kept = ref cell.Value;
            kept += cell.Value;
        }

        return kept;
    });

    [Fact]
    public void AnArrayIsFilledWithObjectsAndArrays() => Agree(i =>
    {
        var cells = new Cell?[40];
        int[] row = [i, 1, 2];
        for (int step = 0; step < i; step++)
        {
            int[] next = new int[3];
            next[step % 3] = row[0] + row[1] + row[2];
            row = next;
            cells[step * 7 % 40] = new Cell { Value = row[0] + step };
        }

        return Fold(row[i % 3], cells.Sum(cell => cell?.Value ?? 0));
    });

    [Fact]
    public void AnIteratorEnumeratesAnother()
    {
        int[] offsets = [4, 8, 15, 16, 23];
        Agree(i => Fold(EveryOther(Squares()).Take(i % 9).Sum(), EveryOther(offsets).Sum(v => v * i)));

        static IEnumerable<int> Squares()
        {
            for (int root = 0; ; root++) yield return root * root;
        }

        static IEnumerable<T> EveryOther<T>(IEnumerable<T> source)
        {
            bool isKept = false;
            foreach (T element in source)
            {
                if (isKept = !isKept) yield return element;
            }
        }
    }
}
