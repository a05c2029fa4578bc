namespace Cil2Spv.Device;

/// <summary>
/// The lazy steps of System.Linq. The framework's choose among many classes while they run, and allocate in their
/// loops. Each of these has one shape, and allocates when it is opened, so a chain of them inlines to a plain loop.
/// </summary>
[Replaces("System.Linq.Enumerable")]
internal static class EnumerableStandIns
{
    private const long Endless = long.MaxValue / 2;

    public static IEnumerable<int> Range(int start, int count)
    {
        ArgumentOutOfRangeException.ThrowIfNegative(count);
        ArgumentOutOfRangeException.ThrowIfGreaterThan((long)start + count - 1, int.MaxValue);
        return Generate(count, index => start + index);
    }

    public static IEnumerable<T> Repeat<T>(T element, int count)
    {
        ArgumentOutOfRangeException.ThrowIfNegative(count);
        return Generate(count, _ => element);
    }

    public static IEnumerable<T> Where<T>(IEnumerable<T> source, Func<T, bool> predicate)
    {
        ArgumentNullException.ThrowIfNull(predicate);
        return new Filtered<T>(Where(source, (element, _) => predicate(element)).GetEnumerator, source, predicate);
    }

    public static IEnumerable<T> Where<T>(IEnumerable<T> source, Func<T, int, bool> predicate)
    {
        ArgumentNullException.ThrowIfNull(predicate);
        return Step<T, T>(source, items =>
        {
            int index = 0;
            return (out T element) =>
            {
                while (Read(items, out element))
                {
                    if (predicate(element, index++))
                    {
                        return true;
                    }
                }

                return false;
            };
        });
    }

    public static IEnumerable<TResult> Select<T, TResult>(IEnumerable<T> source, Func<T, TResult> selector)
    {
        ArgumentNullException.ThrowIfNull(selector);
        ArgumentNullException.ThrowIfNull(source);
        return new Selected<T, TResult>(Open, source, selector);

        IEnumerator<TResult> Open()
        {
            var items = new LazyReader<T>(Start(source));
            return new LazyCursor<TResult>(items, items.Pass, () => selector(items.Evaluate()));
        }
    }

    public static IEnumerable<TResult> Select<T, TResult>(IEnumerable<T> source, Func<T, int, TResult> selector)
    {
        ArgumentNullException.ThrowIfNull(selector);
        return Step<T, TResult>(source, items =>
        {
            int index = 0;
            return (out TResult result) =>
            {
                bool exists = Read(items, out T element);
                result = exists ? selector(element, index++) : default!;
                return exists;
            };
        });
    }

    public static IEnumerable<(int Index, T Item)> Index<T>(IEnumerable<T> source) =>
        Select(source, static (element, index) => (index, element));

    public static IEnumerable<T> Skip<T>(IEnumerable<T> source, int count) => Slice(source, count, Endless);

    public static IEnumerable<T> SkipWhile<T>(IEnumerable<T> source, Func<T, bool> predicate)
    {
        ArgumentNullException.ThrowIfNull(predicate);
        return SkipWhile(source, (element, _) => predicate(element));
    }

    public static IEnumerable<T> SkipWhile<T>(IEnumerable<T> source, Func<T, int, bool> predicate)
    {
        ArgumentNullException.ThrowIfNull(predicate);
        ArgumentNullException.ThrowIfNull(source);
        return new Deferred<T>(() =>
        {
            bool hasStarted = false;
            return Where(source, (element, index) => hasStarted = hasStarted || !predicate(element, index))
                .GetEnumerator();
        });
    }

    public static IEnumerable<T> Take<T>(IEnumerable<T> source, int count) => Slice(source, 0, count);

    public static IEnumerable<T> TakeWhile<T>(IEnumerable<T> source, Func<T, bool> predicate)
    {
        ArgumentNullException.ThrowIfNull(predicate);
        return TakeWhile(source, (element, _) => predicate(element));
    }

    public static IEnumerable<T> TakeWhile<T>(IEnumerable<T> source, Func<T, int, bool> predicate)
    {
        ArgumentNullException.ThrowIfNull(predicate);
        return Step<T, T>(source, items =>
        {
            int index = 0;
            return (out T element) => Read(items, out element) && predicate(element, index++);
        });
    }

    /// <summary>Opens a step's source, which System.Linq does only with the step's first move.</summary>
    internal static IEnumerator<T> Start<T>(IEnumerable<T> source) =>
        source is List<T> list ? new LateListCursor<T>(list) : source.GetEnumerator();

    internal static bool Read<T>(IEnumerator<T> items, out T element)
    {
        bool exists = items.MoveNext();
        element = exists ? items.Current : default!;
        return exists;
    }

    private static Generated<T> Generate<T>(int count, Func<int, T> elementAt)
    {
        return new Generated<T>(Open, count, elementAt);

        IEnumerator<T> Open()
        {
            int done = 0;
            return new LazyCursor<T>(null, () => done < count && ++done > 0, () => elementAt(done - 1));
        }
    }

    private static Sliced<T> Slice<T>(IEnumerable<T> source, long start, long end)
    {
        ArgumentNullException.ThrowIfNull(source);
        start = Math.Max(start, 0);
        if (source is Sliced<T> outer)
        {
            (source, start, end) = (outer.Source, outer.Start + start, Math.Min(outer.Start + end, outer.End));
        }

        return Window(source, start, end);
    }

    private static Sliced<T> Window<T>(IEnumerable<T> source, long start, long end)
    {
        return new Sliced<T>(Open, source, start, end);

        IEnumerator<T> Open()
        {
            bool isIndexed = Shortcuts.IsIndexed(source);
            bool isLazy = Shortcuts.LeadsSelectors(source) || (start == 0 && end == Endless);
            var items = new LazyReader<T>(source.GetEnumerator(), isEager: !isLazy);
            long done = isIndexed ? start : 0;
            return new LazyCursor<T>(items, Pass, Evaluate);

            bool Pass()
            {
                while (done < end && start < end && (isIndexed ? done < Shortcuts.CountCheaply(source) : items.Pass()))
                {
                    if (done++ >= start)
                    {
                        return true;
                    }
                }

                return false;
            }

            T Evaluate() => !isIndexed
                ? items.Evaluate()
                : Shortcuts.TryGetAt(source, done - 1, out T element) ? element : default!;
        }
    }

    private static Deferred<TResult> Step<T, TResult>(IEnumerable<T> source, Func<IEnumerator<T>, Next<TResult>> open)
    {
        ArgumentNullException.ThrowIfNull(source);
        return new Deferred<TResult>(() =>
        {
            IEnumerator<T> items = Start(source);
            return new Cursor<TResult>(items, null, open(items));
        });
    }
}
