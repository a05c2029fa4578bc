namespace Differential;

/// <summary>A method that went wrong. Its text is one line, which parses back.</summary>
public sealed record Failure(int Id, Stage Stage, string Detail)
{
    public static Failure? Parse(string line) =>
        line.Split(' ', 4) is ["FAIL", var id, var stage, var detail] ? new(int.Parse(id), new(stage), detail) : null;

    public override string ToString() => $"FAIL {Id} {Stage.Name} {Detail.ReplaceLineEndings(" ")}";
}
