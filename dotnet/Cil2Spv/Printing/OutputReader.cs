using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text;
using Cil2Spv.Device;

namespace Cil2Spv.Printing;

/// <summary>Formats what kernels have put into a device's output, with the CLR's own formatting.</summary>
internal readonly ref struct OutputReader(ReadOnlySpan<uint> output, Func<string, Type> findType)
{
    private readonly ReadOnlySpan<uint> words = output;

    /// <summary>How many prints did not fit.</summary>
    public uint Lost => words[OutputLayout.Lost];

    /// <summary>Writes the prints in the order that one thread would have made them in.</summary>
    public void WriteTo(TextWriter writer)
    {
        foreach ((_, _, _, _, int piece) in ListPrints().Order())
        {
            writer.Write(Evaluate(words[piece + 1]));
            if ((Piece)words[piece] == Piece.WriteLine)
            {
                writer.WriteLine();
            }
        }
    }

    private List<(long Dispatch, long Z, long Y, long X, int Piece)> ListPrints()
    {
        List<(long, long, long, long, int)> prints = [];
        uint end = Math.Min(words[OutputLayout.Used], words[OutputLayout.Capacity]);
        for (int piece = OutputLayout.FirstPiece; piece < end && (Piece)words[piece] != Piece.End;)
        {
            switch ((Piece)words[piece])
            {
                case Piece.Write or Piece.WriteLine:
                    prints.Add((Int64At(piece + 2), Int64At(piece + 4), Int64At(piece + 6), Int64At(piece + 8), piece));
                    piece += OutputLayout.PrintSize;
                    break;
                case Piece.Characters:
                    piece += (int)OutputLayout.SizeOfCharacters(words[piece + 1]);
                    break;
                default:
                    piece += OutputLayout.NodeSize;
                    break;
            }
        }

        return prints;
    }

    private object? Evaluate(uint number)
    {
        int piece = (int)number;
        if (piece == 0)
        {
            return null;
        }

        if ((Piece)words[piece] == Piece.Characters)
        {
            return new string(MemoryMarshal.Cast<uint, char>(words[(piece + 2)..])[..(int)words[piece + 1]]);
        }

        RuntimeHelpers.EnsureSufficientExecutionStack();
        uint first = words[piece + 1], second = words[piece + 2];
        long bits = Int64At(piece + 3);
        return (Piece)words[piece] switch
        {
            Piece.Concatenation => Concatenate(number),
            Piece.Formatted => Format(Evaluate(first), (int)bits, (string?)Evaluate(second)),
            Piece.Composite => string.Format(null, (string)Evaluate(first)!, ListArguments(second)),
            Piece.Struct => Box((string)Evaluate(first)!, number),
            Piece.Utf8 => Encoding.UTF8.GetString(Encoding.Latin1.GetBytes((string)Evaluate(first)!)),
            Piece.Boolean => (byte)bits != 0,
            Piece.Char => (char)bits,
            Piece.Int32 => (int)bits,
            Piece.UInt32 => (uint)bits,
            Piece.Int64 => bits,
            Piece.UInt64 => (ulong)bits,
            Piece.Single => BitConverter.Int32BitsToSingle((int)bits),
            Piece.Double => BitConverter.Int64BitsToDouble(bits),
            _ => throw new GpuException("The output of a kernel is damaged."),
        };
    }

    // A loop in the kernel makes a tree as deep as it has rounds.
    private string Concatenate(uint root)
    {
        var text = new StringBuilder();
        Stack<uint> pending = new([root]);
        while (pending.TryPop(out uint piece))
        {
            if (piece != 0 && (Piece)words[(int)piece] == Piece.Concatenation)
            {
                pending.Push(words[(int)piece + 2]);
                pending.Push(words[(int)piece + 1]);
            }
            else if (piece != 0 && (Piece)words[(int)piece] == Piece.Formatted && IsPlainText((int)piece))
            {
                pending.Push(words[(int)piece + 1]);
            }
            else
            {
                text.Append(Evaluate(piece));
            }
        }

        return text.ToString();
    }

    private bool IsPlainText(int formatted) => Int64At(formatted + 3) == 0
        && words[formatted + 1] != 0
        && (Piece)words[(int)words[formatted + 1]] == Piece.Concatenation;

    private static string Format(object? value, int alignment, string? format)
    {
        var handler = new DefaultInterpolatedStringHandler(0, 1);
        handler.AppendFormatted(value, alignment, format);
        return handler.ToStringAndClear();
    }

    private object?[] ListArguments(uint last)
    {
        Stack<object?> arguments = new();
        for (int piece = (int)last; piece != 0; piece = (int)words[piece + 1])
        {
            arguments.Push(Evaluate(words[piece + 2]));
        }

        return [.. arguments];
    }

    private object? Box(string typeName, uint first)
    {
        List<long> bits = [];
        for (int piece = (int)first; piece != 0; piece = (int)words[piece + 2])
        {
            bits.Add(Int64At(piece + 3));
        }

        Type type = findType(typeName);
        return RuntimeHelpers.Box(ref MemoryMarshal.AsBytes(CollectionsMarshal.AsSpan(bits))[0], type.TypeHandle);
    }

    private long Int64At(int position) => words[position] | ((long)words[position + 1] << 32);
}
