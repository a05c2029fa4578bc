namespace Cil2Spv.Combining;

/// <summary>
/// The launches that a challenger has run in place of the leader. A way that has been idle has sleeping threads and
/// cold caches, so its first times say little.
/// </summary>
internal struct Trial(double budget)
{
    // Being cold usually adds the first of these times, but can multiply times by the factor for as long as the second.
    public const double WakingSeconds = 100e-6, ColdSeconds = 4e-3, ColdFactor = 4;
    private const double FirstRunSeconds = 800e-6, Progress = 0.9;

    // Data that fits the processor's caches takes many launches to settle there.
    private const double CachingFactor = 1.25;
    private const int CachingRuns = 12, BalancingRuns = 4;

    private double seconds, lowestBefore;

    /// <summary>What it may lose against the leader.</summary>
    public double Budget { get; set; } = budget;

    public double Loss { get; private set; }

    public int Runs { get; private set; }

    public double Latest { get; private set; }

    public static bool CouldBeCold(double seconds, double warmSeconds) =>
        seconds < ColdFactor * warmSeconds + 2 * WakingSeconds;

    public void Add(double time, double spent, double toBeat)
    {
        lowestBefore = Runs++ == 0 ? double.PositiveInfinity : Math.Min(lowestBefore, Latest);
        Latest = time;
        seconds += spent;
        Loss += spent - toBeat;
    }

    /// <summary>Whether the challenger might still win once it is warm. A first run may include the JIT's.</summary>
    public readonly bool MayImprove(double toBeat) =>
        Runs == 1 ? CouldBeCold(Latest - FirstRunSeconds, toBeat)
        : Latest < Progress * lowestBefore ? CouldBeCold(Latest, toBeat)
        : seconds < ColdSeconds ? Latest < ColdFactor * toBeat
        : Runs < CachingRuns && Latest < CachingFactor * toBeat;

    /// <summary>Whether its launches took too long for a way that was only cold.</summary>
    public readonly bool WasFarSlowerThan(double warmSeconds) =>
        !CouldBeCold(seconds / Runs - FirstRunSeconds, warmSeconds);

    /// <summary>Whether better shares, which take <paramref name="balanced"/>, might still win.</summary>
    public readonly bool MayBalance(double balanced, double toBeat) =>
        Runs < BalancingRuns && balanced < Progress * toBeat;

    /// <summary>Whether the budget covers a launch that loses half as much as the last.</summary>
    public readonly bool CanGoOn(double toBeat) => Loss + (Latest - toBeat) / 2 <= Budget;
}
