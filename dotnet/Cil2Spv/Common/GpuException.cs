namespace Cil2Spv;

/// <summary>
/// A failure of the device or of the build, not of the kernel's own code: device memory ran out, the device was lost or
/// lacks a feature, or a kernel's module is missing or stale.
/// </summary>
public class GpuException : Exception
{
    /// <summary>Creates an exception with the default message.</summary>
    public GpuException()
    {
    }

    /// <summary>Creates an exception that says what failed.</summary>
    public GpuException(string? message) : base(message)
    {
    }

    /// <summary>Creates an exception that says what failed, and why.</summary>
    public GpuException(string? message, Exception? innerException) : base(message, innerException)
    {
    }

    /// <summary>Whether a launch lacked memory, a feature or an open device, and has changed nothing.</summary>
    internal bool AllowsAnotherDevice { get; init; }
}
