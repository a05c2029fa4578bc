namespace Cil2Spv.Combining;

/// <summary>Some work items, and the time that one member took for them.</summary>
internal readonly record struct Stint(long Items, double Seconds)
{
    public double Speed => Items / Math.Max(Seconds, 1e-9);

    /// <summary>Leaves out the time of a set-up, unless that is too long to have been this launch's.</summary>
    public Stint Without(double setup) => setup > 0 && setup < Seconds ? this with { Seconds = Seconds - setup } : this;
}
