namespace Sweep;

/// <summary>Puts outcomes into words.</summary>
static class Report
{
    const int CausesShown = 15;

    public static string Line(Outcome outcome) =>
        $"{outcome.Offer.Audience}\t{outcome.Offer.Name}\t{outcome.Verdict}\t{outcome.Detail}";

    // A method that is refused for its own name counts with its namespace, or a large one would go unnoticed.
    static string CauseOf(Outcome outcome)
    {
        string[] words = outcome.Detail.Split(' ');
        int subject = outcome.Offer.Name.IndexOf($".{words[1].Split('<')[0]}", StringComparison.Ordinal);
        return subject < 0 ? outcome.Detail.Split(';')[0] : $"{words[0]} a method of {outcome.Offer.Name[..subject]}";
    }

    public static void Summarize(Outcome[] outcomes)
    {
        Console.WriteLine("The commonest causes of refusal among the public methods:");
        IEnumerable<KeyValuePair<string, int>> causes = outcomes
            .Where(outcome => outcome is { Verdict: Verdict.Refused, Offer.Audience: Audience.Public })
            .CountBy(CauseOf);
        foreach ((string cause, int count) in causes.OrderByDescending(pair => pair.Value).Take(CausesShown))
            Console.WriteLine($"{count,7}  {cause}");

        foreach (IGrouping<Audience, Outcome> group in outcomes.GroupBy(outcome => outcome.Offer.Audience))
        {
            int compiling = group.Count(outcome => outcome.Verdict is not (Verdict.Refused or Verdict.BreaksCompiler));
            double percent = 100.0 * compiling / group.Count();
            Console.WriteLine($"{group.Key}: {compiling} of {group.Count()} methods compile ({percent:F1}%)");
        }
        Console.WriteLine(string.Join(", ", outcomes.CountBy(outcome => outcome.Verdict).OrderBy(pair => pair.Key)
            .Select(pair => $"{pair.Key} {pair.Value}")));
    }
}
