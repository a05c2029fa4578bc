using System.Reflection;
using System.Runtime.CompilerServices;

namespace Cil2Spv.Tests;

public class ObjectTests
{
    public interface ITally
    {
        int Next();
    }

    public interface IWeighted
    {
        int Weight { get; }
    }

    [Fact]
    public void ALaunchOverAPartOfAnArrayMovesOnlyThatPartsObjects()
    {
        Vulkan.VulkanDevice device = PrivateGpu();
        StrongBox<int>[] boxes = [.. Count(100_000).Select(i => new StrongBox<int>(i))];
        (StrongBox<int> Box, int Copy)[] pairs = [.. boxes.Select(box => (box, 0))];
        List<StrongBox<int>> list = [.. boxes];
        device.For(5000, 5050, i => boxes[i + 7].Value += 1_000_000);
        device.For(5050, 5100, i => list[i + 7].Value += 1_000_000);
        device.For(5000, 5100, i => pairs[i].Copy = pairs[i + 200].Box.Value);
        Assert.InRange(device.Session.Counters.Uploaded, 1, 20_000);
        Assert.Equal(
            Count(100_000).Select(i => i is >= 5007 and < 5107 ? i + 1_000_000 : i),
            boxes.Select(box => box.Value));
        Assert.Equal(Count(100_000).Select(i => i is >= 5000 and < 5100 ? i + 200 : 0), pairs.Select(p => p.Copy));
    }

    [Theory, OnDevices]
    public void AStructGoesBackToItsPlaceWithItsReferences(string name)
    {
        List<(string Name, int Score)> scores = [("one", 0), ("three", 0)];
        List<(string Name, int Score)>[] tables = [[.. scores], [.. scores]];
        Named(name).For(0, 2, i =>
        {
            scores[i] = scores[i] with { Score = scores[i].Name.Length };
            tables[i][1] = tables[i][1] with { Score = i + 8 };
        });
        Assert.Equal([("one", 3), ("three", 5)], scores);
        Assert.Equal([("three", 8), ("three", 9)], tables.Select(table => table[1]));
    }

    [Theory]
    [InlineData(1)]
    [InlineData(200_000)]
    public void ChangesObjectsInPlace(int length)
    {
        Node[] nodes = [.. Count(length).Select(i => new Node { Value = i, Bounds = (1, i) })];
        FirstGpu.For(0, length, i =>
        {
            nodes[i].Value += (int)nodes[i].Bounds.High;
            nodes[i].Bounds.Low = (byte)i;
        });
        Assert.True(
            nodes
                .Index()
                .All(node => node.Item.Value == 2 * node.Index && node.Item.Bounds == ((byte)node.Index, node.Index)));
    }

    [Fact]
    public void CallsAndChangesBoxedStructs()
    {
        ITally[] tallies = [.. Count(50).Select(i => (ITally)new Tally(i))];
        object[] values = [1, 2.5, new Tally(7), "text"];
        int[] results = new int[tallies.Length];
        FirstGpu.For(0, tallies.Length, i =>
            results[i] = tallies[i].Next()
                + values[i % 4] switch { int number => number, Tally tally => tally.Total, _ => 0 });
        Assert.Equal(Count(50).Select(i => i + 1 + (i % 4) switch { 0 => 1, 2 => 7, _ => 0 }), results);
        Assert.Equal(Count(50).Select(i => i + 2), tallies.Select(tally => tally.Next()));
    }

    [Fact]
    public void ReadsCollectionsThroughTheirInterfaces()
    {
        int[] results = new int[3];
        foreach (IReadOnlyList<int> items in (IReadOnlyList<int>[])[new[] { 4, 5, 6 }, new List<int> { 4, 5, 6 }])
        {
            FirstGpu.For(0, 3, i =>
            {
                results[i] = items[i] * 100 + items.Count * 1000;
                foreach (int item in items)
                {
                    results[i] += item;
                }
            });
            Assert.Equal([3415, 3515, 3615], results);
        }
    }

    [Fact]
    public void LooksUpDictionariesAndSetsOfValues()
    {
        Dictionary<int, double> prices = new() { [1] = 0.5, [1000] = 9, [3] = 2 };
        HashSet<long> doubled = [3, 4];
        double[] results = new double[4];
        FirstGpu.For(0, 4, i =>
            results[i] = prices.TryGetValue(i, out double price) ? price * (doubled.Contains(i) ? 2 : 1) : -1);
        Assert.Equal([-1, 0.5, -1, 4], results);
    }

    [Fact]
    public void LaunchesAMethodOfAStruct()
    {
        var filler = new Filler(new int[9], 3);
        FirstGpu.For(0, 9, filler.Fill);
        Assert.Equal(Count(9).Select(i => 3 * i), filler.Values);
    }

    [Fact]
    public void KeepsTheMessageThatAnExceptionGivesItsBase()
    {
        var error = Assert.Throws<OverdrawnException>(() => FirstGpu.For(0, 3, _ => throw new OverdrawnException()));
        Assert.Contains("no money left", error.Message, StringComparison.Ordinal);
    }

    [Fact]
    public void FollowsALongCycle()
    {
        Node[] ring = [.. Count(100_000).Select(i => new Node { Value = i })];
        for (int i = 0; i < ring.Length; i++)
        {
            ring[i].Next = ring[(i + 1) % ring.Length];
        }

        Node last = ring[^1];
        int[] found = new int[5];
        FirstGpu.For(0, 5, i =>
        {
            Node node = last;
            for (int step = 0; step < i; step++)
            {
                node = node.Next!;
            }

            found[i] = node.Value;
        });
        Assert.Equal([99_999, 0, 1, 2, 3], found);
    }

    [Fact]
    public async Task SharedObjectsStaySharedWhileTheCollectorMovesThem()
    {
        using var stop = new CancellationTokenSource();
        Task collecting = Task.Run(() =>
        {
            for (; !stop.IsCancellationRequested; Thread.Sleep(1))
            {
                GC.Collect(0, GCCollectionMode.Forced, blocking: true, compacting: true);
            }
        });
        for (int round = 0; round < 10; round++)
        {
            Node[] distinct = [.. Count(5000).Select(_ => new Node())];
            Node[] nodes = [.. Count(100_000).Select(i => distinct[i % distinct.Length])];
            FirstGpu.For(0, nodes.Length, i => Interlocked.Increment(ref nodes[i].Value));
            Assert.All(distinct, node => Assert.Equal(20, node.Value));
        }

        await stop.CancelAsync();
        await collecting;
    }

    [Fact]
    public void DispatchesOverKnownTypesAndNamesAnUnknownOne()
    {
        IWeighted[] items = [new Node { Value = 1 }, new Branch { Value = 2, Extra = 30 }, new Feather()];
        int[] weights = new int[3];
        Weigh();
        Assert.Equal([1, 32, -1], weights);

        items[1] = DispatchProxy.Create<IWeighted, Proxy>();
        Assert.Contains(items[1].GetType().ToString(), Assert.Throws<GpuException>(Weigh).Message);

        void Weigh() => FirstGpu.For(0, 3, i => weights[i] = items[i].Weight);
    }

    [Fact]
    public void ChangesStructsThatHoldReferences()
    {
        (int Total, int[]? Row, byte Tag)[] rows = [(1, [10, 20], 7), (2, null, 8), (3, [], 9)],
            alias = rows;
        int[]? first = rows[0].Row;
        FirstGpu.For(0, 3, i =>
        {
            rows[i].Total += rows[i].Row?.Length ?? 100;
            alias[i].Total *= 2;
        });
        Assert.Equal([(6, first, 7), (204, null, 8), (6, rows[2].Row, 9)], rows);
    }

    [Fact]
    public void AnArrayInAPoolStaysOneWithItsSpan()
    {
        int[] row = Count(10);
        FirstGpu.ThroughBoth(
            4,
            row.AsSpan(3),
            [
                [],
                row,
            ]);
        Assert.Equal([0, 1, 2, 206, 208, 210, 212, 7, 8, 9], row);
    }

    [Fact]
    public void AFieldInAColumnStaysOneWithItsSpan()
    {
        var node = new Node { Value = 1 };
        FirstGpu.ThroughField(1, new Span<int>(ref node.Value), [node]);
        Assert.Equal(202, node.Value);
    }

    [Fact]
    public void ReachesListsStringsAndBuffers()
    {
        using GpuBuffer<int> whole = FirstGpu.Allocate<int>(4);
        List<GpuBuffer<int>> buffers = [whole.Slice(0, 1), whole.Slice(1, 3)];
        List<string> words = ["ab", "xyz"];
        FirstGpu.For(0, 2, i => buffers[i][buffers[i].Length - 1] = words[i][^1]);
        Assert.Equal(['b', 0, 0, 'z'], whole.ToArray());
    }

    [Fact]
    public async Task LeavesAloneWhatTheKernelDidNotWrite()
    {
        Node[] nodes = [.. Count(2000).Select(_ => new Node())];
        Task launches = Task.Run(() =>
        {
            for (int round = 0; round < 20; round++)
            {
                FirstGpu.For(1, nodes.Length, i => nodes[i].Value++);
            }
        });
        int counted = 0;
        for (; !launches.IsCompleted; counted++, Thread.Yield())
        {
            nodes[0].Value++;
        }

        await launches;
        Assert.Equal([counted, 20, 20], [nodes[0].Value, nodes[1].Value, nodes[^1].Value]);
    }

    [GpuKernel]
    internal static void ThroughBoth(int i, Span<int> part, int[][] rows)
    {
        part[i] += 100;
        rows[1][i + 3] *= 2;
    }

    [GpuKernel]
    internal static void ThroughField(int i, Span<int> field, Node[] nodes)
    {
        field[i] += 100;
        nodes[i].Value *= 2;
    }

    public class Proxy : DispatchProxy
    {
        protected override object? Invoke(MethodInfo? targetMethod, object?[]? args) => 0;
    }

    internal class Node : IWeighted
    {
        public int Value;
        public (byte Low, long High) Bounds;

        public Node? Next { get; set; }

        public virtual int Weight => Value;
    }

    private sealed class Branch : Node
    {
        public int Extra { get; init; }

        public override int Weight => Value + Extra;
    }

    private sealed class Feather : IWeighted
    {
        public int Weight => -1;
    }

    private record struct Tally(int Total) : ITally
    {
        public int Next() => ++Total;
    }

    private readonly record struct Filler(int[] Values, int Step)
    {
        public void Fill(int i) => Values[i] = i * Step;
    }

    private sealed class OverdrawnException() : Exception("no money left");
}
