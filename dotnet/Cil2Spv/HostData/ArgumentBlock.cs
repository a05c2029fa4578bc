using System.Runtime.CompilerServices;
using Cil2Spv.Kernels;
using Cil2Spv.Native;

namespace Cil2Spv.HostData;

/// <summary>The values and lengths that a launch hands to its kernel, laid out as the module says.</summary>
internal sealed unsafe class ArgumentBlock
{
    public byte[] Bytes { get; private set; } = new byte[256];

    /// <summary>Starts a new block with all arguments but references and seeds.</summary>
    public void Read(ModuleChoice choice)
    {
        NativeInterface* description = choice.Plan.Interface;
        if (Bytes.Length < description->BlockSize)
        {
            Bytes = new byte[2 * description->BlockSize];
        }

        Bytes.AsSpan(0, description->BlockSize).Clear();
        for (int index = 0; index < description->ArgumentCount; index++)
        {
            NativeArgument* argument = description->Arguments + index;
            if (argument->Kind < ArgumentKind.Reference)
            {
                Read(choice.Plan, argument, in choice[argument->Source]);
            }
        }
    }

    public void DrawSeeds(ModuleChoice choice)
    {
        KernelPlan plan = choice.Plan;
        for (int index = 0; index < plan.Interface->ArgumentCount; index++)
        {
            NativeArgument* argument = plan.Interface->Arguments + index;
            if (argument->Kind == ArgumentKind.Seed && choice[argument->Source].Reference is Random random)
            {
                Set(argument, HostRandoms.DrawSeed(random, plan.Module.Name));
            }
        }
    }

    // Devices are little-endian, like every host that .NET runs them from.
    public void Set(NativeArgument* argument, long value) =>
        Unsafe.CopyBlockUnaligned(ref Bytes[argument->Offset], ref *(byte*)&value, (uint)argument->Size);

    private void Read(KernelPlan plan, NativeArgument* argument, in PathValue value)
    {
        switch (argument->Kind)
        {
            case ArgumentKind.Value when value.Slot is not null:
                Unsafe.CopyBlockUnaligned(
                    ref Bytes[argument->Offset],
                    ref Unsafe.Add(ref value.Bytes, argument->Detail),
                    (uint)argument->Size);
                break;
            case ArgumentKind.Length:
                long length = value.Length;
                if (length > int.MaxValue && argument->Size < sizeof(long))
                {
                    throw new OverflowException(
                        $"Kernel {plan.Module.Name} takes the length of {length} elements as an int. Use a "
                            + "GpuBuffer and LongLength.");
                }

                Set(argument, length);
                break;
            case ArgumentKind.Dimension when value.Reference is Array array:
                plan.ThrowIfNotZeroBased(array);
                Set(argument, array.GetLength(argument->Detail));
                break;
            case ArgumentKind.Dimension:
                Set(argument, value.Length);
                break;
            case ArgumentKind.Present:
                Bytes[argument->Offset] = value.Reference is null ? (byte)0 : (byte)1;
                break;
        }
    }
}
