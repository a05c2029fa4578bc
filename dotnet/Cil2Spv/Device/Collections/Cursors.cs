using System.Collections;

// The sequences and enumerators that EnumerableStandIns builds its steps from.
namespace Cil2Spv.Device;

internal delegate bool Next<T>(out T element);

/// <summary>An enumerator that can move without working out its elements, so without running a selector.</summary>
internal interface ILazyCursor<out T>
{
    /// <summary>Moves to the next element. If there is none, it stays at the last.</summary>
    bool Pass();

    T Evaluate();
}

/// <summary>Takes its elements from a function, and disposes of the enumerators that this reads as it ends.</summary>
internal class Cursor<T>(IDisposable? first, IDisposable? second, Next<T> next) : IEnumerator<T>
{
    private bool isOver;

    public T Current { get; private set; } = default!;

    object? IEnumerator.Current => Current;

    public bool MoveNext()
    {
        T element = default!;
        bool exists = !isOver && next(out element);
        Current = element;
        return GoOnIf(exists);
    }

    public void Reset() => throw new NotSupportedException();

    public void Dispose()
    {
        if (!isOver)
        {
            isOver = true;
            second?.Dispose();
            first?.Dispose();
        }
    }

    protected bool GoOnIf(bool exists)
    {
        if (!exists)
        {
            Dispose();
        }

        return exists;
    }
}

internal sealed class LazyCursor<T>(IDisposable? source, Func<bool> pass, Func<T> evaluate)
    : Cursor<T>(source, null, Join(pass, evaluate)), ILazyCursor<T>
{
    private readonly Func<bool> pass = pass;
    private readonly Func<T> evaluate = evaluate;

    public bool Pass() => GoOnIf(pass());

    public T Evaluate() => evaluate();

    private static Next<T> Join(Func<bool> pass, Func<T> evaluate) => (out T element) =>
    {
        bool exists = pass();
        element = exists ? evaluate() : default!;
        return exists;
    };
}

/// <summary>Reads any enumerator as a lazy one. If it is none, or the reader is eager, it keeps each element.</summary>
internal sealed class LazyReader<T>(IEnumerator<T> items, bool isEager = false) : IDisposable
{
    private T kept = default!;

    public bool Pass()
    {
        if (!isEager && items is ILazyCursor<T> lazy)
        {
            return lazy.Pass();
        }

        bool exists = items.MoveNext();
        kept = exists ? items.Current : kept;
        return exists;
    }

    public T Evaluate() => !isEager && items is ILazyCursor<T> lazy ? lazy.Evaluate() : kept;

    public void Dispose() => items.Dispose();
}

/// <summary>Starts with its first move, so that the list may change until then.</summary>
internal sealed class LateListCursor<T>(List<T> list) : IEnumerator<T>
{
    private List<T>.Enumerator items = list.GetEnumerator();
    private bool hasStarted;

    public T Current => items.Current;

    object? IEnumerator.Current => Current;

    public bool MoveNext()
    {
        if (!hasStarted)
        {
            (items, hasStarted) = (list.GetEnumerator(), true);
        }

        return items.MoveNext();
    }

    public void Reset() => throw new NotSupportedException();

    public void Dispose()
    {
    }
}

/// <summary>Reads one sequence after the other.</summary>
internal sealed class InnerReader<T> : IDisposable
{
    private IEnumerator<T>? items;

    public void Start(IEnumerable<T> sequence) => items = sequence.GetEnumerator();

    public bool TryRead(out T element)
    {
        element = default!;
        if (items is not null && EnumerableStandIns.Read(items, out element))
        {
            return true;
        }

        Dispose();
        return false;
    }

    public void Dispose()
    {
        IEnumerator<T>? finished = items;
        items = null;
        finished?.Dispose();
    }
}
