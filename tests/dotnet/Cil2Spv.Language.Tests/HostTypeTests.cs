namespace Cil2Spv.Language.Tests;

/// <summary>Virtual calls and type tests on the host's objects.</summary>
public class HostTypeTests
{
    interface IUnimplemented
    {
        long Value { get; }
    }

    sealed record Rank(int Level) : IComparable<Rank>
    {
        public int CompareTo(Rank? other) => other!.Level - Level;
    }

    static T[] Make<T>(Func<int, T> create) => [.. Enumerable.Range(0, Items).Select(create)];

    static Node[] Nodes() =>
        Make<Node>(i => (i % 3) switch { 0 => new Leaf(i), 1 => new Sized<int>(i), _ => new Sized<long>(i) });

    [Fact]
    public void InstancesOfAGenericSubclass()
    {
        Node[] nodes = Nodes();
        Agree(i => nodes[i].Value);
    }

    [Fact]
    public void OverridesOfObjectsMethods()
    {
        Leaf[] leaves = Make(i => new Leaf(i));
        Agree(i => leaves[i].GetHashCode() + (leaves[i].Equals(leaves[2]) ? 100 : 0));
    }

    [Fact]
    public void AnObjectOfPartsIsNotRecursive()
    {
        Part[] parts = [new Unit(), new Whole([new(), new()])];
        Agree(i => parts[i & 1].Weight);
    }

    [Fact]
    public void ATestForAnInterfaceThatNoClassHas()
    {
        Node[] nodes = Nodes();
        Agree(i => nodes[i] is IUnimplemented other ? other.Value : Array.IndexOf(nodes, nodes[i / 2]));
    }

    [Fact]
    public void ADictionaryBehindItsInterface()
    {
        Dictionary<int, int> thirds = Enumerable.Range(0, 50).ToDictionary(key => key * 3);
        IReadOnlyDictionary<int, int>[] tables = [thirds];
        Agree(i => tables[0].GetValueOrDefault(i, -1));
    }

    [Fact]
    public void TheKeysAndValuesOfADictionary()
    {
        Dictionary<int, long> table = new() { [3] = 50, [8] = 700 };
        Agree(i =>
        {
            long total = table.Values.Sum(value => value * i);
            foreach (int key in table.Keys) total += i % key;
            return total;
        });
    }

    [Fact]
    public void ListsAndArraysOfSubclassesBehindAnInterface()
    {
        List<Leaf> leaves = [new(3), new(5)];
        IReadOnlyList<Node>[] lists = [leaves, Nodes(), Make(i => new Sized<int>(i))];
        Agree(i => lists[i % 3][i & 1].Value);
    }

    [Fact]
    public void ObjectsThatCompareThemselves()
    {
        Rank[] ranks = Make(i => new Rank(i * 37 % 11));
        Agree(i => ranks.Skip(i).Take(3).Max()!.Level);
    }

    [Fact]
    public void TypesAreCompared()
    {
        Node[] nodes = Nodes();
        Agree(i => (nodes[i].GetType() == typeof(Leaf) ? 1 : 0) + (nodes[i].GetType() == nodes[1].GetType() ? 2 : 0));
    }

    [Fact]
    public void BoxesAndStringsHaveTheirInterfaces()
    {
        object[] items = Make<object>(i => (i % 4) switch { 0 => i, 1 => "text", 2 => Shade.Dark, _ => new Leaf(i) });
        Agree(i => items[i] is IComparable ? 1 : 0);
    }

    [Fact]
    public void ArraysHaveTheirInterfaces()
    {
        object[] items = [new int[1], new Leaf[2], new double[1, 1], 3, "text"];
        Agree(i => (items[i % 5] is ICloneable ? 1 : 0) + (items[i % 5] is Array ? 2 : 0));
    }

    [Fact]
    public void GenericCodeMayTestForATypeWhereNoneCanBe()
    {
        Node[] nodes = Nodes();
        Agree(i => IsType(nodes[i]) ? -1 : i);

        static bool IsType<T>(T value) => value is Type;
    }

    [Fact]
    public void ATypeThatOneTestNamesPassesAnother()
    {
        object[] items = [new Version(1, 2), "text", 3];
        Agree(i => (items[i % 3] is ICloneable ? 1 : 0) + (items[i % 3] is Version ? 2 : 0));
    }

    [Fact]
    public void ATypeThatATestNamesIsStillUnknownToCalls()
    {
        IComparable<Version>[] items = [new Version(1, 2)];
        int[] results = new int[1];
        Assert.Throws<GpuException>(() =>
            TestDevice.For(0, 1, i => results[i] = items[i] is Version ? items[i].CompareTo(null) : 0));
    }

    [Fact]
    public void AReferenceIntoACovariantArrayThrows()
    {
        Node[][] arrays = [Nodes(), Make(i => new Leaf(i))];
        AgreeOn<ArrayTypeMismatchException>(i =>
        {
            ref Node node = ref arrays[i % 50 == 7 ? 1 : 0][i];
            return node.Value;
        });
    }

    [Fact]
    public void QueriesOverSequencesOfAnyClass()
    {
        IEnumerable<int>[] sequences = [new List<int> { 1, 2, 3 }, new[] { 4, 5 }, new HashSet<int> { 7 }];
        Agree(i => sequences[i % 3].Count() + sequences[i % 3].Skip(1).FirstOrDefault() * 10);
    }

    [Fact]
    public void ATestWithoutKnownClassesRefusesUnknownOnes()
    {
        object[] items = [new System.Text.StringBuilder()];
        bool[] results = new bool[1];
        GpuException error = Assert.Throws<GpuException>(() =>
            TestDevice.For(0, 1, i => results[i] = items[i] is System.Runtime.Serialization.ISerializable));
        Assert.Contains("StringBuilder", error.Message);
    }

    [Fact]
    public void ReadOnlyCollectionsBehindInterfaces()
    {
        List<int> list = [7, 8, 9];
        IReadOnlyList<int> wrapper = list.AsReadOnly();
        IList<int>[] lists = [list.AsReadOnly(), Array.AsReadOnly(Make(i => i * i))];
        AgreeOn<ArgumentOutOfRangeException>(i => wrapper[i % 4] + wrapper.Count);
        Agree(i => lists[i & 1][i % 3] + lists[i & 1].Sum() + lists[i & 1].IndexOf(i));
        AgreeOn<NotSupportedException>(i => i % 50 == 0 ? lists[i & 1][0] = 1 : i);
    }

    [Fact]
    public void AReadOnlyCollectionAroundAnotherThrows()
    {
        IList<int> nested = new List<int> { 1 }.AsReadOnly().AsReadOnly();
        int[] results = new int[1];
        Assert.Throws<NotSupportedException>(() => TestDevice.For(0, 1, i => results[i] = nested[i]));
    }

    [Fact]
    public void AnUnknownCovariantTypeIsRefused()
    {
        IReadOnlyList<Node> nodes = Array.AsReadOnly(new Leaf[] { new(1) });
        long[] results = new long[1];
        Assert.Throws<GpuException>(() => TestDevice.For(0, 1, i => results[i] = nodes[i].Value));
    }

    [Fact]
    public void SequencesAreEnumeratedThroughInterfaces()
    {
        IReadOnlyList<short> array = new short[] { 1, 2, 3 }, expression = [4, 5];
        Agree(i => Total(array, i) + Total(expression, i));

        static long Total(IReadOnlyList<short> values, long total)
        {
            foreach (short value in values) total = total * 3 + value;
            return total;
        }
    }

    [Fact]
    public unsafe void StringsEndInZero()
    {
        string single = "12345678";
        string[] many = Make(i => new string('x', i % 17));
        Agree(i =>
        {
            fixed (char* first = single, second = many[i]) return first[single.Length] + second[i % 17] + i;
        });
    }

    [Fact]
    public void LoadsThatNoWorkItemReaches()
    {
        Dictionary<int, Leaf> leaves = new() { [1] = new(3) };
        int[]? missing = null;
        Agree(i =>
        {
            long total = i;
            foreach ((int key, Leaf leaf) in leaves) total += key + leaf.Value + (missing?[1 << 28] ?? 0);
            return total;
        });
    }

    [Fact]
    public void ConstantSpansOfStrings() => Agree(i =>
    {
        ReadOnlySpan<string> names = new[] { "x", "yy" };
        return names[i & 1].Length;
    });

    [Fact]
    public void DelegatesWithAndWithoutCapturesMeet() => Agree(i =>
    {
        static Func<int, int> Then(Func<int, int> first, Func<int, int> second) => x => second(first(x));
        Func<int, int> step = x => x + i;
        return (i % 2 == 0 ? Then(step, x => x * 3) : step)(i);
    });

    enum Shade { Dark }

    sealed class AnyVersion : IComparable<Version>
    {
        public int CompareTo(Version? other) => 0;
    }

    abstract class Part
    {
        public abstract long Weight { get; }
    }

    sealed class Unit : Part
    {
        public override long Weight => 1;
    }

    sealed class Whole(Unit[] units) : Part
    {
        public override long Weight => units[0].Weight + units[1].Weight;
    }

    abstract class Node
    {
        public abstract long Value { get; }
    }

    sealed class Sized<T>(int count) : Node
    {
        public override long Value => count * System.Runtime.CompilerServices.Unsafe.SizeOf<T>();
    }

    class Leaf(int id) : Node
    {
        public override long Value => id;

        public override bool Equals(object? obj) => obj is Leaf other && other.Value % 3 == id % 3;

        public override int GetHashCode() => id % 3;
    }
}
