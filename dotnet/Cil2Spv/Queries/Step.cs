using System.Runtime.ExceptionServices;

namespace Cil2Spv.Queries;

/// <summary>Gives the element that comes of a position in the source, or returns false if a filter drops it.</summary>
internal delegate bool Reader<T>(long position, out T element);

/// <summary>A query as the runtime sees it: a source, or one step after another query. It holds no elements.</summary>
internal abstract class Step
{
    public required GpuDevice Device { get; init; }

    /// <summary>Only a source has this, and reads its length at each run.</summary>
    public Func<Sequence>? Source { get; init; }

    public Step? Previous { get; init; }

    public FusionRole Role { get; init; }

    /// <summary>Makes this step's reader of the previous one and of the elements of <see cref="Second"/>.</summary>
    public Func<Delegate, object?, Delegate>? Compose { get; init; }

    /// <summary>The other input of a Zip.</summary>
    public Step? Second { get; init; }

    /// <summary>Of a Zip: makes the kernel that reads an element of the previous step, and drops it.</summary>
    public Func<Delegate, Action<long>>? Drop { get; init; }

    /// <summary>Set for an end that may stop early. It is given what it must throw if it does not.</summary>
    public Action<ExceptionDispatchInfo>? PostponeFailure { get; set; }

    /// <summary>How many steps the module that stores this query has fused; 0 without one; null until known.</summary>
    public int? StoredLength { get; set; }

    /// <summary>The reader of this query's elements once they are in memory.</summary>
    public abstract Delegate ReadStored(object items);

    public abstract bool CanStore(Delegate reader);

    /// <summary>Runs a pass that ends with this step, and keeps its elements.</summary>
    public abstract Sequence Store(Pass pass);
}

/// <summary>A step whose elements are of type <typeparamref name="T"/>.</summary>
internal sealed class Step<T> : Step
{
    public override Delegate ReadStored(object items) => GpuQuery<T>.ReadStored(items);

    public override bool CanStore(Delegate reader) => Pass.HasModule(new Storing<T>().Kernel((Reader<T>)reader));

    public override Sequence Store(Pass pass)
    {
        using var storing = new Storing<T>();
        pass.Kernel = storing.Kernel((Reader<T>)pass.Reader);
        storing.Pass = pass;
        try
        {
            return storing.Run(toHost: false) with { Failure = pass.Failure };
        }
        finally
        {
            storing.Pass = null!; // it stays the caller's
        }
    }
}
