namespace Cil2Spv.Combining;

/// <summary>
/// The ways to run one kernel at about one size: on each member alone, numbered like the members, and last shared. The
/// leader runs the launches, and each other way saves a small part of their time. Once it can afford a trial it gets
/// one, which ends when it has won or its savings are spent. So trials cost no more than was saved for them. Times are
/// seconds for a launch of <see cref="Items"/>.
/// </summary>
internal sealed class Contest
{
    /// <summary>What sharing adds to a launch: waking threads, and a fixed cost on every member.</summary>
    public const double SharingSeconds = 200e-6;

    /// <summary>A way is ahead if the leader takes this many times as long.</summary>
    public const double WinningMargin = 1.04;

    // Ahead by this much, one launch wins a trial; else it takes two in a row.
    private const double ClearMargin = 1.5;
    private const int None = -1;

    private readonly Contender[] ways;
    private readonly int shared, cpu;
    private int challenger = None, lastLoser = None;
    private Trial trial;

    // The leader's time since the last loser ran.
    private double undisturbedSeconds;

    /// <summary>The member <paramref name="cpu"/> runs at a <see cref="Launching.Pace"/>; -1 is none.</summary>
    public Contest(double items, int memberCount, int cpu, int leader)
    {
        (Items, shared, this.cpu, Leader) = (items, memberCount, cpu, leader);
        ways = [.. Enumerable.Range(0, memberCount + 1).Select(_ => new Contender())];
    }

    public double Items { get; }

    public int Leader { get; private set; }

    /// <summary>Whether the members' speeds add up to a gain.</summary>
    public bool SharingPromises
    {
        get
        {
            double speed = 0;
            for (int member = 0; member < shared; member++)
            {
                speed += 1 / ways[member].Seconds;
            }

            return (1 / speed + SharingSeconds) * WinningMargin < ways[FastestMember()].Seconds;
        }
    }

    // The CPU's share has no pace to stop it, so a guess at its speed is not enough.
    private bool MayTrySharing => SharingPromises && (cpu == None || IsMeasured(cpu));

    private double ToBeat => ways[Leader].Seconds;

    /// <summary>Measured, else guessed, else infinite.</summary>
    public double SecondsOf(int way) => ways[way].Seconds;

    public bool IsMeasured(int way) => ways[way].IsMeasured;

    /// <summary>Whether its time can serve to guess others: a refusal makes a measured time infinite.</summary>
    public bool HasTime(int way) => IsMeasured(way) && double.IsFinite(SecondsOf(way));

    public bool IsWarming(int way) => ways[way].IsWarming;

    /// <summary>Whether a way that has run once might beat the leader when it is warm.</summary>
    public bool CouldBeCold(int way) => Trial.CouldBeCold(SecondsOf(way), ToBeat);

    public bool IsSettledOn(int way) => way == Leader && challenger == None && !IsWarming(way);

    public bool HasJustBegunTrial(int way) => way == challenger && trial.Runs == 0;

    /// <summary>What the way may still lose against the leader.</summary>
    public double BudgetOf(int way) => way == challenger ? trial.Budget - trial.Loss : 0;

    public void Guess(int way, double seconds) => ways[way].Guess(seconds);

    /// <summary>Takes a time without judging it.</summary>
    public void Measure(int way, double seconds) => ways[way].Measure(seconds, startsAfresh: HasJustBegunTrial(way));

    public int FastestMember(int except = None)
    {
        int fastest = except == 0 ? 1 : 0;
        for (int member = fastest + 1; member < shared; member++)
        {
            fastest = member != except && ways[member].Seconds < ways[fastest].Seconds ? member : fastest;
        }

        return fastest;
    }

    /// <summary>The way for the next launch. The CPU may fall behind by <paramref name="grace"/>.</summary>
    public int Choose(bool mayShare, double grace)
    {
        if (!IsMeasured(Leader) && challenger == None && IsAhead(SecondsOf(FastestMember())))
        {
            Appoint(FastestMember());
        }

        for (int way = 0; way < ways.Length && challenger == None; way++)
        {
            if (way != Leader && CanAffordTrial(way, grace) && (way != shared || (mayShare && MayTrySharing)))
            {
                BeginTrial(way);
            }
        }

        if (challenger != None && (challenger != shared || mayShare))
        {
            return challenger;
        }

        return Leader != shared || mayShare ? Leader : FastestMember();
    }

    /// <summary>The leader needs no trial, and nothing would end one of its own.</summary>
    public void BeginTrial(int way)
    {
        if (way != Leader)
        {
            (challenger, trial) = (way, new Trial(ways[way].Withdraw()));
        }
    }

    /// <summary>Makes the fastest member the leader at once, after <paramref name="latest"/> has run.</summary>
    public void ElectFastest(int latest)
    {
        Appoint(FastestMember());
        (lastLoser, undisturbedSeconds) = (latest == Leader ? None : latest, 0);
    }

    /// <summary>Pays for one more trial of each member whose few runs so far were still getting faster.</summary>
    public void EndowWarmingMembers()
    {
        double gift = Math.Min(ToBeat, (Trial.ColdSeconds + ToBeat) / 4);
        for (int member = 0; member < shared; member++)
        {
            ways[member].Save(IsWarming(member) && CouldBeCold(member) ? gift : 0, ToBeat);
        }
    }

    /// <summary>
    /// Takes a launch that lasted <paramref name="spent"/>. That is less than the way's <paramref name="seconds"/> if
    /// it gave up. <paramref name="balanced"/> is the time that better shares might reach.
    /// </summary>
    public void Record(int way, double seconds, double spent, double balanced)
    {
        if (way == Leader)
        {
            RecordLeader(seconds, spent);
            return;
        }

        // A GPU's first launch at a size touches fresh memory, and the CPU leaps ahead when the JIT has done its work.
        bool isNews = IsMeasured(way) ? ways[way].IsBreakthrough(seconds) : way != cpu && way != shared;
        Measure(way, seconds);
        if (way == challenger)
        {
            trial.Budget += isNews ? ToBeat + 4 * Trial.WakingSeconds : 0;
            JudgeTrial(seconds, spent, balanced);
        }
    }

    public void RecordUntimed(int count) => Pass(count * ToBeat);

    /// <summary>Notes that a launch could not be shared, which took <paramref name="spent"/> to find.</summary>
    public void RecordRefusal(double spent)
    {
        Appoint(Leader == shared ? FastestMember() : Leader);
        challenger = challenger == shared ? None : challenger;
        ways[shared].Refuse(spent);
    }

    private void Appoint(int leader) => (Leader, challenger) = (leader, challenger == leader ? None : challenger);

    private void RecordLeader(double seconds, double spent)
    {
        bool isBackFromIdle =
            lastLoser != None && IsMeasured(Leader) && undisturbedSeconds < Trial.ColdSeconds + 2 * ToBeat;
        if (isBackFromIdle && seconds > ToBeat && Trial.CouldBeCold(seconds, ToBeat))
        {
            // That the leader has gone cold is a cost of the trial, and no reason to depose it.
            ways[lastLoser].Pay(seconds - ToBeat);
        }
        else
        {
            Measure(Leader, seconds);
        }

        Pass(spent);
    }

    private void Pass(double spent)
    {
        undisturbedSeconds += spent;
        for (int way = 0; way < ways.Length; way++)
        {
            if (way != Leader)
            {
                ways[way].Wait(spent, ToBeat);
            }
        }
    }

    private bool IsAhead(double seconds) => seconds * WinningMargin < ToBeat;

    private bool CanAffordTrial(int way, double grace)
    {
        // A leader that is still getting faster has yet to show its time.
        Contender contender = ways[way];
        if (IsWarming(Leader) && ToBeat < Trial.ColdFactor * contender.Seconds)
        {
            return false;
        }

        // GPUs seldom hinder each other. The CPU does hinder a GPU, whose transfers need its cores and its memory.
        bool promises = IsAhead(contender.Seconds) || (way == shared && cpu == None && !contender.IsMeasured);
        return (promises && contender.IsUntried)
            || contender.CanAffordTrial(ToBeat, mostLoss: way == cpu ? 2 * grace : double.PositiveInfinity);
    }

    private void JudgeTrial(double seconds, double spent, double balanced)
    {
        Contender contender = ways[challenger];
        bool wasAhead = trial.Runs > 0 && IsAhead(trial.Latest),
            isAhead = IsAhead(seconds);
        trial.Add(seconds, spent, ToBeat);
        if (isAhead && (wasAhead || seconds * ClearMargin < ToBeat))
        {
            ways[Leader].Yield();
            contender.Win(seconds);
            Appoint(challenger);
            lastLoser = None;
            return;
        }

        bool mayImprove = trial.MayImprove(ToBeat) || (challenger == shared && trial.MayBalance(balanced, ToBeat));
        if (!isAhead && !(mayImprove && trial.CanGoOn(ToBeat)))
        {
            contender.Lose(trial, wasCutShort: mayImprove, ToBeat);
            (challenger, lastLoser, undisturbedSeconds) = (None, challenger, 0);
        }
    }
}
