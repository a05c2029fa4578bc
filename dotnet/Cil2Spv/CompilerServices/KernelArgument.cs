using System.ComponentModel;
using System.Runtime.CompilerServices;

namespace Cil2Spv.CompilerServices;

/// <summary>
/// The place of one argument in a launcher's stack frame, where the garbage collector keeps it up to date.
/// </summary>
[EditorBrowsable(EditorBrowsableState.Never)]
public readonly unsafe struct KernelArgument
{
    // The only field, so a launch reads an array of these as addresses.
    private readonly void* address;

    private KernelArgument(void* address) => this.address = address;

    /// <summary>Refers to <paramref name="value"/>, which must lie on the stack until the launch returns.</summary>
    public static KernelArgument Of<T>(scoped ref T value)
        where T : allows ref struct => new(Unsafe.AsPointer(ref value));
}
