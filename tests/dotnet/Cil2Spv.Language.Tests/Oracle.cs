namespace Cil2Spv.Language.Tests;

/// <summary>Runs a method for each of 144 work items, on the CLR and on a Vulkan device, and compares.</summary>
static class Oracle
{
    public const int Items = 144;

    public static GpuDevice TestDevice => Gpu.Default.IsVulkan
        ? Gpu.Default
        : Gpu.Devices.FirstOrDefault() ?? throw new InvalidOperationException("The tests need a Vulkan device.");

    /// <summary>Each work item must give the CLR's result, or throw the CLR's exception.</summary>
    public static void Agree([GpuKernel] Func<int, long> method)
    {
        long[] expected = new long[Items], actual = new long[Items];
        Type?[] thrown =
            [.. Enumerable.Range(0, Items).Select(i => Record.Exception(() => expected[i] = method(i))?.GetType())];
        Assert.True(expected.Zip(thrown).Distinct().Count() > 1, "The method does the same for every work item.");

        for (int from = 0; from < Items; from++)
        {
            int returning = thrown.Skip(from).TakeWhile(type => type is null).Count();
            Launch(from, from + returning, actual, method);
            Assert.Equal(expected[..(from + returning)], actual[..(from + returning)]);
            from += returning;
            if (from == Items) break;

            Exception? exception = null;
            try { Launch(from, Items, new long[Items], method); }
            catch (Exception caught) { exception = caught; }
            Assert.True(exception?.GetType() == thrown[from],
                $"Item {from} should throw {thrown[from]}, not: {exception}");
        }
    }

    /// <summary>As <see cref="Agree"/>, for a method in which some work item throws <typeparamref name="T"/>.</summary>
    public static void AgreeOn<T>([GpuKernel] Func<int, long> method) where T : Exception
    {
        Assert.Contains(Enumerable.Range(0, Items), i => Record.Exception(() => method(i))?.GetType() == typeof(T));
        Agree(method);
    }

    static void Launch(int from, int to, long[] results, [GpuKernel] Func<int, long> method) =>
        TestDevice.For(from, to, i => results[i] = method(i));
}
