namespace Differential;

/// <summary>What a seed stands for: a method, a kernel over arrays, or such a kernel that uses Workgroup.</summary>
public enum SubjectKind { Method, ArrayKernel, GroupKernel }

/// <summary>
/// One way from source to result. Its name is also that of the folder that holds a batch built for it.
/// </summary>
public sealed record Stage(string Name)
{
    public static readonly Stage[] All =
    [
        new("release-ir"), new("debug-ir"), new("release-O0"), new("debug-O0"), new("release"), new("debug"),
        new("release-arrays"), new("debug-arrays"), new("release-groups"), new("debug-groups"),
    ];

    public static Stage Of(string batchPath) => new(Path.GetFileName(Path.GetDirectoryName(batchPath)!));

    public SubjectKind Kind =>
        Name.EndsWith("-arrays", StringComparison.Ordinal) ? SubjectKind.ArrayKernel
        : Name.EndsWith("-groups", StringComparison.Ordinal) ? SubjectKind.GroupKernel
        : SubjectKind.Method;

    /// <summary>Whether Roslyn optimises.</summary>
    public bool Release => Name.StartsWith("release", StringComparison.Ordinal);

    /// <summary>Whether the IR interpreter runs it, in place of the device.</summary>
    public bool Interpreted => Name.EndsWith("-ir", StringComparison.Ordinal);

    public string[] CompilerOptions => Name.EndsWith("-O0", StringComparison.Ordinal) ? ["-O0"] : [];
}
