using System.Globalization;
using Cil2Spv.Vulkan;

namespace Cil2Spv;

/// <summary>Finds the machine's devices, each kind at its first use, and chooses the default.</summary>
internal static class DeviceList
{
    private const string Variable = "CIL2SPV_DEVICE";

    private static readonly Lock Gate = new();
    private static VulkanDevice[]? vulkan;
    private static IReadOnlyList<GpuDevice>? readOnlyVulkan;
    private static GpuDevice? defaultDevice, allGpus, everything;

    public static GpuDevice Default => defaultDevice ??= Choose(Environment.GetEnvironmentVariable(Variable));

    public static IReadOnlyList<GpuDevice> Vulkan => readOnlyVulkan ??= Array.AsReadOnly<GpuDevice>(Found);

    public static GpuDevice AllGpus => allGpus ??= Hardware is { Length: > 0 } gpus ? Gpu.Combine(gpus) : Default;

    public static GpuDevice Everything => everything ??= Gpu.Combine([.. Hardware, Gpu.Cpu]);

    private static GpuDevice[] Hardware => Array.FindAll(Found, device => device.IsHardware);

    private static VulkanDevice[] Found
    {
        get
        {
            lock (Gate)
            {
                return vulkan ??= VulkanDevice.FindAll();
            }
        }
    }

    /// <summary>The device that a value of CIL2SPV_DEVICE stands for.</summary>
    public static GpuDevice Choose(string? wish)
    {
        if (string.Equals(wish, "cpu", StringComparison.OrdinalIgnoreCase))
        {
            return Gpu.Cpu;
        }

        VulkanDevice[] devices = Found;
        if (string.IsNullOrEmpty(wish))
        {
            return devices.Length > 0 && devices[0].IsHardware ? devices[0] : Gpu.Cpu;
        }

        return devices.Length > 0 && wish.Equals("vulkan", StringComparison.OrdinalIgnoreCase)
            ? devices[0]
            : Match(wish, devices);
    }

    private static VulkanDevice Match(string wish, VulkanDevice[] devices)
    {
        // A number that is no index may be part of a name, as in "4090"; a single digit is always meant as an index.
        bool isNumber = int.TryParse(wish, NumberStyles.None, CultureInfo.InvariantCulture, out int index);
        if (isNumber && index < devices.Length)
        {
            return devices[index];
        }

        VulkanDevice? named =
            isNumber && wish.Length == 1
                ? null
                : Array.Find(devices, device => device.Name.Contains(wish, StringComparison.OrdinalIgnoreCase));
        if (named is not null)
        {
            return named;
        }

        string list =
            devices.Length == 0
                ? "There is no Vulkan device"
                : "The Vulkan devices are "
                    + string.Join(", ", devices.Select((device, number) => $"{number}: {device.Name}"));
        throw new GpuException($"{Variable} is \"{wish}\", which matches no device. {list}; \"cpu\" selects the CPU.");
    }
}
