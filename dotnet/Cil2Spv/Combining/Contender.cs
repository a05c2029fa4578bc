namespace Cil2Spv.Combining;

/// <summary>One way in a <see cref="Contest"/>: how long it takes, and what it has saved for its next trial.</summary>
internal sealed class Contender
{
    // A way that sits out a launch saves this fraction of the launch's time; after many lost trials, a quarter of it.
    private const double SavingRate = 0.02;
    private const int MostLosses = 6, MostStalls = 2;

    private const double MeanWeight = 1.0 / 8, MeanLeeway = 1.25, WarmingFactor = 0.8;

    private Recent times;
    private double lowest = double.PositiveInfinity;

    // All in seconds. Savings are what a trial may lose against the leader, and negative after one that lost more.
    // Regret is what this way would have gained since it last seemed no faster than the leader. The next trial begins
    // when the two together reach the stake.
    private double savings, regret, stake;

    // Stalls are the latest trials in a row that took far longer than both its best time and the leader.
    private int losses, stalls;

    /// <summary>A mean that stays near the latest times; else a guess, else infinite.</summary>
    public double Seconds { get; private set; } = double.PositiveInfinity;

    public bool IsMeasured { get; private set; }

    /// <summary>Whether its last time was its first, or well below the one before.</summary>
    public bool IsWarming { get; private set; }

    /// <summary>Whether it has neither lost a trial nor led.</summary>
    public bool IsUntried => stake == 0;

    /// <summary>Whether a time is far below all that it has had.</summary>
    public bool IsBreakthrough(double seconds) => seconds < lowest / 2;

    public void Guess(double seconds) => Seconds = lowest = seconds;

    public void Measure(double seconds, bool startsAfresh)
    {
        IsWarming = !IsMeasured || seconds < WarmingFactor * Seconds;
        losses = IsBreakthrough(seconds) ? 0 : losses;
        times = startsAfresh ? default : times;
        bool hasMean = times.Count > 2;
        times.Add(seconds);
        double usual = times.Value,
            mean = double.Lerp(Seconds, Math.Min(seconds, 2 * usual), MeanWeight);
        Seconds = hasMean ? Math.Clamp(mean, usual / MeanLeeway, usual * MeanLeeway) : usual;
        lowest = IsMeasured ? Math.Min(lowest, usual) : usual;
        IsMeasured = true;
    }

    /// <summary>Sits out a launch that took the leader <paramref name="spent"/>.</summary>
    public void Wait(double spent, double toBeat)
    {
        Save(spent * SavingRate / (1 + losses / 2.0), toBeat);
        regret = Math.Max(0, regret + toBeat - Seconds * Contest.WinningMargin);
    }

    /// <summary>Adds to the savings, up to what one trial can use.</summary>
    public void Save(double seconds, double toBeat) =>
        savings = Math.Min(savings + seconds, Math.Max(StakeAgainst(toBeat, double.PositiveInfinity), toBeat));

    public void Pay(double seconds) => savings -= seconds;

    public bool CanAffordTrial(double toBeat, double mostLoss) => savings + regret >= StakeAgainst(toBeat, mostLoss);

    /// <summary>Returns the budget for a trial.</summary>
    public double Withdraw()
    {
        double budget = Math.Max(0, savings + regret);
        (savings, regret) = (0, 0);
        return budget;
    }

    public void Win(double seconds) => (Seconds, stalls) = (Math.Min(Seconds, seconds), 0);

    /// <summary>Ends its lead. Near a tie, the stake keeps two ways from taking turns all the time.</summary>
    public void Yield() =>
        (stake, savings, regret, losses) = (3 * Trial.WakingSeconds + (IsWarming ? 0 : Seconds / 4), 0, 0, 0);

    /// <summary>Ends a trial. If its budget ran out while it was warming up, the next one is twice as large.</summary>
    public void Lose(in Trial trial, bool wasCutShort, double toBeat)
    {
        // A best time that it keeps missing by far was for lighter work, and would excuse every loss below.
        stalls = trial.WasFarSlowerThan(Math.Max(lowest, toBeat)) ? stalls + 1 : 0;
        lowest = stalls > MostStalls ? Math.Max(lowest, trial.Latest) : lowest;

        // A way that has been faster than the leader may be so again at any time.
        bool hasBeenFaster = lowest * Contest.WinningMargin < toBeat;
        double wanted = wasCutShort ? 2 * Math.Max(trial.Loss, stake) : Math.Min(trial.Loss, stake),
            most = toBeat + (hasBeenFaster ? 3 * Trial.WakingSeconds : Trial.ColdSeconds);
        stake = Math.Clamp(wanted, Trial.WakingSeconds, most);
        losses = Math.Min(losses + 1, hasBeenFaster ? 1 : MostLosses);

        // A loss far beyond its best time is taken for a stall of the machine, until it has happened often.
        savings = Math.Min(0, trial.Budget - Math.Min(trial.Loss, Math.ScaleB(lowest, losses)));
    }

    /// <summary>Notes that it cannot run at all for now, which took <paramref name="spent"/> to find.</summary>
    public void Refuse(double spent) =>
        (Seconds, stake, savings, regret) = (double.PositiveInfinity, Trial.WakingSeconds + spent, 0, 0);

    private double StakeAgainst(double toBeat, double mostLoss) =>
        Math.Max(Math.Max(stake, toBeat / 8), Math.Min(FirstLossAgainst(toBeat), mostLoss));

    // Hoping for its best time brings a way back soon that noise has deposed.
    private double FirstLossAgainst(double toBeat)
    {
        if (double.IsInfinity(lowest))
        {
            return toBeat + Trial.ColdSeconds / 2;
        }

        double loss = (IsWarming ? lowest / 2 : lowest) - toBeat;
        return loss > toBeat ? loss + Trial.WakingSeconds : loss;
    }
}
