namespace Cil2Spv.Generator;

/// <summary>Keeps generated names apart from the user's.</summary>
internal static class Names
{
    /// <summary>The user's names that are in scope inside a kernel's launchers.</summary>
    public static IEnumerable<string> UsedBy(Kernel kernel) =>
        kernel
            .TypeParameters.Concat(kernel.Parameters.Select(parameter => parameter.Name))
            .Append(kernel.Name)
            .Select(name => name.TrimStart('@'));

    /// <summary>Adds and returns <paramref name="wish"/>, with a number after it if it is taken.</summary>
    public static string Claim(HashSet<string> taken, string wish)
    {
        string name = wish;
        for (int number = 2; !taken.Add(name); number++)
        {
            name = wish + number;
        }

        return name;
    }
}
