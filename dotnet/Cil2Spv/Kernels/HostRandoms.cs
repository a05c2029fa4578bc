using System.Diagnostics.CodeAnalysis;
using System.Reflection;
using Cil2Spv.Native;

namespace Cil2Spv.Kernels;

/// <summary>The host's side of a kernel that uses a <see cref="Random"/> of the program.</summary>
internal static unsafe class HostRandoms
{
    /// <summary>The seed of one launch's streams.</summary>
    public static long DrawSeed(Random random, string kernel)
    {
        if (random == Random.Shared)
        {
            return random.NextInt64();
        }

        if (random.GetType() != typeof(Random))
        {
            throw new GpuException(
                $"Kernel {kernel} uses a {random.GetType()} as a Random, whose overrides a device cannot run. Use a "
                    + "plain Random, or a GpuRandom.");
        }

        lock (random)
        {
            return random.NextInt64();
        }
    }

    /// <summary>Whether the path leads to <see cref="Random.Shared"/>, which any number of threads may use.</summary>
    public static bool IsShared(NativePath path) =>
        Runtime.Text(path.Owner).StartsWith("System.Random,", StringComparison.Ordinal);

    [UnconditionalSuppressMessage("Trimming", "IL2070", Justification = "The kernel's own IL uses the field.")]
    public static bool AreFieldsOf(Type? closure) => closure is not null && Array.Exists(
        closure.GetFields(BindingFlags.Instance | BindingFlags.Static | BindingFlags.Public | BindingFlags.NonPublic),
        field => field.FieldType.IsAssignableTo(typeof(Random)));
}
