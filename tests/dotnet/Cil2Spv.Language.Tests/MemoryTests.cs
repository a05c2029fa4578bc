using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Cil2Spv.Language.Tests;

/// <summary>Refs, spans, pointers, constant data, and objects and delegates that stay within a work item.</summary>
public unsafe class MemoryTests
{
    static readonly int[] Squares = [.. Enumerable.Range(0, 20).Select(n => n * n)];

    static ReadOnlySpan<short> Primes => [2, 3, 5, 7, 11, 13, 17];

    [InlineArray(6)]
    struct Six
    {
        long element;
    }

    struct Packet
    {
        public fixed byte Payload[7];
    }

    ref struct Cursor(Span<int> items)
    {
        Span<int> rest = items;

        public ref int Next()
        {
            ref int first = ref rest[0];
            rest = rest[1..];
            return ref first;
        }
    }

    abstract class Account(long balance)
    {
        public long Balance { get; set; } = balance;

        public virtual void Close() => Balance = 0;
    }

    sealed class Savings(long balance) : Account(balance)
    {
        public override void Close() => Balance += Balance / 10;
    }

    sealed class Current(long balance) : Account(balance);

    static long Twice(Func<long, long> step, long start) => step(step(start));

    [Fact]
    public unsafe void FollowingANullPointerFromAnArrayThrows() => AgreeOn<NullReferenceException>(i =>
    {
        int value = i;
        int** pointers = stackalloc int*[4];
        pointers[i % 4] = null;
        pointers[i / 4 % 4] = &value;
        return *pointers[i % 4];
    });

    [Fact]
    public void ALibraryThatFollowsANullReferenceThrows() => AgreeOn<NullReferenceException>(i =>
    {
        long value = i;
        ref long chosen = ref i % 5 == 2 ? ref Unsafe.NullRef<long>() : ref value;
        return chosen.CompareTo(70) + Volatile.Read(ref chosen);
    });

    [Fact]
    public void FollowingANullReferenceThrows() => AgreeOn<NullReferenceException>(i =>
    {
        Span<int> items = [1, 2, 3];
        ref int found = ref i % 7 == 3 ? ref Unsafe.NullRef<int>() : ref items[i % 3];
        return found;
    });

    [Fact]
    public void ReferenceIntoACovariantArrayThrows() => AgreeOn<ArrayTypeMismatchException>(i =>
    {
        object[] items = i % 5 == 4 ? new string[2] : new object[2];
        ref object first = ref items[0];
        first = "text";
        return ((string)items[0]).Length;
    });

    [Fact]
    public void RefsMergeFromDifferentStorage() => Agree(i =>
    {
        int local = 5;
        Span<int> stack = stackalloc int[3];
        ref int target = ref i % 2 == 0 ? ref local : ref stack[i % 3];
        target += i;
        ref readonly int source = ref i % 5 == 0 ? ref Squares[i % 20] : ref target;
        return Fold(local, stack[0], stack[1], stack[2], source);
    });

    [Fact]
    public void SpansSwapInALoop() => Agree(i =>
    {
        scoped Span<int> from = stackalloc int[] { 1, 2, 3, i }, to = new int[4], spare;
        for (int round = 0; round < i % 5; round++)
        {
            for (int k = 0; k < to.Length; k++) to[k] = from[k] + from[(k + 1) % 4];
            spare = from;
            from = to;
            to = spare;
        }
        return Fold(from[0], from[^1], to[2]);
    });

    [Fact]
    public void RefStructs() => Agree(i =>
    {
        Span<int> items = stackalloc int[5];
        var cursor = new Cursor(items);
        for (int k = 0; k < i % 6; k++) cursor.Next() = i + k;
        return Fold(items[0], items[2], items[4]);
    });

    [Fact]
    public void AnIterationReadsWhatTheLastWroteBesideItsOwnElement() => Agree(i =>
    {
        Span<int> table = stackalloc int[200];
        int sum = 0;
        for (int k = 0; k < i; k++)
        {
            Span<int> pair = table.Slice(k, 2);
            sum += pair[0];
            pair[1] = pair[0] + k;
        }
        return sum;
    });

    [Fact]
    public void OverlappingCopies() => Agree(i =>
    {
        Span<long> items = [1, 2, 3, 4, 5, 6, 7, i];
        items.Slice(i % 4, 4).CopyTo(items[(i / 4 % 4)..]);
        return Fold(items);
    });

    [Fact]
    public void Pointers() => Agree(i =>
    {
        int* items = stackalloc int[8];
        for (int* at = items; at < items + 8; at++) *at = i * (int)(at - items);
        long local = Left(i);
        ((byte*)&local)[i % 8] = 0x5a;
        fixed (short* primes = Primes) return Fold(items[i % 8], ((short*)items)[i % 16], local, primes[i % 7]);
    });

    [Fact]
    public void InlineArraysAndFixedBuffers() => Agree(i =>
    {
        Six six = default;
        Packet packet = default;
        six[i % 6] = Left(i);
        packet.Payload[i % 7] = (byte)i;
        Six copy = six;
        copy[0]++;
        return Fold(Fold(six), Fold(copy), packet.Payload[3], MemoryMarshal.Cast<long, int>(six)[i % 12]);
    });

    [Fact]
    public void TablesAndLiterals() =>
        Agree(i => Fold(Primes[i % 7], Squares[i % 20], "grüße"[i % 5], "bytes"u8[i % 5], (i < 9 ? "a" : "bc").Length));

    [Fact]
    public void ArraysAreFreshInEachIteration() => Agree(i =>
    {
        long hash = 0;
        for (int k = 0; k < 3; k++)
        {
            long[] counts = new long[4];
            counts[(i + k) % 4] += i;
            hash = Fold(hash, Fold(counts));
        }
        return hash;
    });

    [Fact]
    public void Objects() => Agree(i =>
    {
        Account account = i % 3 == 0 ? new Current(i) : new Savings(i * 10), alias = account;
        alias.Close();
        return Fold(account.Balance, Flag(account is Savings));
    });

    [Fact]
    public void LocalFunctionsAndLambdas() => Agree(i =>
    {
        int calls = 0;
        long Add(long x) => x + i + ++calls;
        Func<long, long> chosen = i % 2 == 0 ? Add : x => x * calls;
        return Fold(Add(1), Twice(chosen, 3), Twice(static x => x * x, i), calls);
    });

    [Fact]
    public void AKernelSlicesABuffer()
    {
        using GpuBuffer<int> buffer = TestDevice.Upload(Enumerable.Range(0, 40).ToArray());
        TestDevice.For(0, 4, i =>
        {
            GpuBuffer<int> row = i == 0 ? buffer : buffer.Slice(10 * i, 10).Slice(1, 5);
            row[2] = -row.Length - row.AsSpan()[0];
        });
        Assert.Equal([-40, -16, -26, -36], buffer.ToArray().Where(value => value < 0));

        int[] results = new int[9];
        Assert.Throws<ArgumentOutOfRangeException>(
            () => TestDevice.For(0, 9, i => results[i] = buffer.Slice(35, i).Length));
        Assert.Throws<IndexOutOfRangeException>(() => TestDevice.For(0, 9, i => results[i] = buffer.Slice(5, 8)[i]));
    }
}
