using System.Collections.Immutable;

namespace Cil2Spv.Library.Tests;

/// <summary>Collections of the host that a kernel searches.</summary>
public class LookupTests
{
    private enum Level : byte
    {
        Low = 1,
        High = 70,
    }

    private record Place(int Row, int Column);

    private sealed record Floor(int Row, int Column, int Height) : Place(Row, Column);

    private sealed class Ticket(int number)
    {
        public override bool Equals(object? other) => other is Ticket ticket && ticket.GetHashCode() == number;

        public override int GetHashCode() => number;
    }

    private sealed class Basket : System.Collections.ObjectModel.Collection<short>;

    [Fact]
    public void KeysWithTheirOwnEquals()
    {
        Dictionary<Ticket, int> prizes = new() { [new(7)] = 100, [new(99)] = 5 };
        Agree(i => prizes.GetValueOrDefault(new Ticket(i)));
    }

    [Fact]
    public void ASubclassOfCollection()
    {
        Basket basket = [4, 5, 6];
        Agree(i => basket[i % basket.Count]);
    }

    [Fact]
    public void ABoxedEnumAndItsUnderlyingTypeUnboxAsEachOther()
    {
        object[] boxes = [Level.High, (byte)1, DayOfWeek.Friday];
        AgreeOn<InvalidCastException>(i => (byte)boxes[i % 3] + (int)(Level)boxes[i % 2] + (int)boxes[2]);
    }

    [Fact]
    public void AnEnumThatTheProgramDoesNotNameUnboxesToo()
    {
        object[] boxes = [Unnamed("System.Base64FormattingOptions"), Unnamed("System.IO.FileAccess"), Level.High];
        AgreeOn<InvalidCastException>(i => (int)boxes[i % 3] + Flag(boxes[i % 2].GetType() == boxes[0].GetType()));
        AgreeOn<InvalidCastException>(i => i < 9 ? (int)(DayOfWeek)boxes[i % 2] : (uint)boxes[1]);

        static object Unnamed(string name) => Enum.ToObject(Type.GetType(name, throwOnError: true)!, 1);
    }

    [Fact]
    public void StringKeys()
    {
        string[] words = [.. Enumerable.Range(0, Items).Select(i => new string('a', i % 9) + (i % 4 == 0 ? "" : i))];
        Dictionary<string, int> lengths = words[..99].Distinct().ToDictionary(word => word, word => word.Length);
        HashSet<string> stops = [words[5], "aaaa"];
        Agree(i => Fold(lengths.GetValueOrDefault(words[i], -1), Flag(stops.Contains(words[i])), lengths["a1"]));
    }

    [Fact]
    public void RecordKeys()
    {
        Dictionary<Place, int> rents = new() { [new(1, 2)] = 40, [new Floor(1, 2, 3)] = 60 };
        Agree(i => Fold(
            rents.GetValueOrDefault(new Place(i % 3, 2)),
            rents.GetValueOrDefault(new Floor(1, 2, i % 5)),
            new Place(i, 1).GetHashCode()));
    }

    [Fact]
    public void SortedKeysSetsAndImmutableArrays()
    {
        SortedList<int, int> sorted = new() { [9] = 1, [2] = 5, [77] = 3 };
        IReadOnlySet<int> set = new HashSet<int> { 3, 5 };
        ImmutableArray<int> weights = [3, 1, 4];
        Agree(i => Fold(
            sorted.TryGetValue(i, out int value) ? value : 0, Flag(set.Contains(i)), weights.Sum(w => w * i)));
    }

    [Fact]
    public void Enums() => Agree(i => Fold(Flag(Enum.IsDefined((Level)i)), Convert.ToInt32((Level)i)));
}
