using System.Runtime.CompilerServices;

namespace Cil2Spv.Language.Tests;

public class ExceptionTests
{
    public class LimitException(string message) : InvalidOperationException(message);

    readonly ref struct Recorder(ref long log, int mark) : IDisposable
    {
        readonly ref long log = ref log;

        public void Dispose() => log = Fold(log, mark);
    }

    sealed class Node
    {
        public int Value;
    }

    static int Fail(int i) => (i % 6) switch
    {
        0 => 100 / (i % 4),
        1 => checked((byte)(i * 3)),
        2 => ((ReadOnlySpan<int>)[1, 2, 3])[i % 5],
        3 => throw new LimitException("too far"),
        4 => Math.Clamp(1, i, 70),
        _ => i,
    };

    static int LineOf([CallerLineNumber] int line = 0) => line;

    [Fact] public void EachKindReachesTheHost() => AgreeOn<LimitException>(i => Fail(i));
    [Fact] public void SliceOutOfRange() => AgreeOn<ArgumentOutOfRangeException>(i => "abcdef".AsSpan(i % 5, 3)[0]);

    [Fact]
    public void NullReference() =>
        AgreeOn<NullReferenceException>(i => (i % 9 == 4 ? null : new Node { Value = i })!.Value);

    [Fact] public void FirstFaultOfAWorkItemWins() => AgreeOn<DivideByZeroException>(i => 10 / (i % 3) + "ab"[i % 6]);
    [Fact] public void UnusedResultsStillThrow() => AgreeOn<IndexOutOfRangeException>(i => "abc"[i % 4] * 0 + i);

    [Fact]
    public void ShortCopyTarget() => AgreeOn<ArgumentException>(i =>
    {
        Span<char> target = stackalloc char[4];
        "abcdef".AsSpan(i % 6).CopyTo(target);
        return target[0];
    });

    [Fact]
    public void AFaultEndsAnEndlessLoop() => AgreeOn<OverflowException>(i =>
    {
        for (int x = i + 1; ; x = checked(x * 2))
            if (x % 3 == 0) return x;
    });

    [Fact]
    public void HandlersMatchByBaseType() => Agree(i =>
    {
        try { return Fail(i); }
        catch (DivideByZeroException) { return -1; }
        catch (ArithmeticException) { return -2; }
        catch (InvalidOperationException) { return -3; }
        catch (Exception) { return -4; }
    });

    [Fact]
    public void UnmatchedAndRethrownExceptionsGoOn() => AgreeOn<OverflowException>(i =>
    {
        try { return Fail(i); }
        catch (ArithmeticException)
        {
            if (i > 100) throw;
            return -1;
        }
    });

    [Fact]
    public void CleanUpRunsInOrderOnEveryExit() => Agree(i =>
    {
        long log = 0;
        for (int k = 0; k < 4; k++)
        {
            try
            {
                using var outer = new Recorder(ref log, 1);
                using var inner = new Recorder(ref log, 2);
                if ((i + k) % 7 == 0) continue;
                if ((i + k) % 11 == 0) break;
                log += Fail(i + k);
            }
            catch (SystemException) { log = Fold(log, 3); }
            finally { log = Fold(log, 4); }
        }
        return log;
    });

    [Fact]
    public void AnExceptionInFinallyReplacesTheFirst() => AgreeOn<NotSupportedException>(i =>
    {
        try { return Fail(i); }
        finally
        {
            if (i % 5 == 3) throw new NotSupportedException();
        }
    });

    [Fact]
    public void TheMessageNamesTheLowestWorkItemAndItsLine()
    {
        int line = LineOf() + 3;
        var thrown = Assert.Throws<LimitException>(() => TestDevice.For(0, 100_000, i =>
        {
            if (i % 1000 == 777 && i > 4000) throw new LimitException("the tank is full");
        }));
        Assert.Contains("the tank is full", thrown.Message);
        Assert.Contains(nameof(TheMessageNamesTheLowestWorkItemAndItsLine), thrown.Message);
        Assert.Matches(@"\b4777\b", thrown.Message);
        Assert.Matches($@"ExceptionTests\.cs\D+{line}\b", thrown.Message);
    }

    [Fact]
    public void NothingIsStoredAfterAFaultOrOutsideTheData()
    {
        using GpuBuffer<int> whole = TestDevice.Allocate<int>(300), after = TestDevice.Allocate<int>(200);
        GpuBuffer<int> middle = whole.Slice(100, 100);
        Assert.Throws<IndexOutOfRangeException>(() =>
        {
            TestDevice.For(0, 200, i => after[i] = middle[i - 50] = 1);
            after.ToArray();
        });
        Assert.DoesNotContain(1, (int[])[.. whole.ToArray()[..100], .. whole.ToArray()[200..]]);
        Assert.DoesNotContain(1, (int[])[.. after.ToArray()[..50], .. after.ToArray()[150..]]);

        TestDevice.For(0, 200, i => after[i] = i);
        Assert.Equal(Enumerable.Range(0, 200), after.ToArray());
    }
}
