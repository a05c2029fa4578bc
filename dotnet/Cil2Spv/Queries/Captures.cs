using System.Diagnostics.CodeAnalysis;
using System.Reflection;

namespace Cil2Spv.Queries;

/// <summary>Looks through the closures of a query's steps.</summary>
internal static class Captures
{
    private const BindingFlags InstanceFields = BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic;

    /// <summary>Whether a step has captured a Random that only one thread may use at a time.</summary>
    [UnconditionalSuppressMessage("Trimming", "IL2075", Justification = "A field that is trimmed away is not used.")]
    public static bool HaveOwnRandom(Delegate reader)
    {
        HashSet<object> seen = new(ReferenceEqualityComparer.Instance);
        Stack<object?> pending = new([reader.Target]);
        while (pending.TryPop(out object? holder))
        {
            bool isNew = holder is not null && seen.Add(holder);
            foreach (FieldInfo field in isNew ? holder!.GetType().GetFields(InstanceFields) : [])
            {
                object? value = field.FieldType.IsValueType ? null : field.GetValue(holder);
                if (value is Random && value != Random.Shared)
                {
                    return true;
                }

                // Beside delegates, a closure refers to the closures around it and to its method's `this`.
                if (value is Delegate || field.Name.Contains("<>", StringComparison.Ordinal))
                {
                    pending.Push(value is Delegate function ? function.Target : value);
                }
            }
        }

        return false;
    }
}
