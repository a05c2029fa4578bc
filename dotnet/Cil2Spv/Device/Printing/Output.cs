namespace Cil2Spv.Device;

/// <summary>
/// Appends pieces to the device's output. Once one does not fit none does, so a print that was stored is complete.
/// </summary>
internal static unsafe class Output
{
    public static void Print(Piece kind, uint text)
    {
        uint piece = Reserve(OutputLayout.PrintSize);
        if (piece == 0)
        {
            Interlocked.Increment(ref WorkItem.Output[OutputLayout.Lost]);
            return;
        }

        uint* words = WorkItem.Output + piece;
        words[0] = (uint)kind;
        words[1] = text;
        Put(words + 2, WorkItem.Dispatch);
        Put(words + 4, WorkItem.Z);
        Put(words + 6, WorkItem.Y);
        Put(words + 8, WorkItem.X);
    }

    // The compiler calls the next four where it expands Text.Store.
    public static uint AddNode(Piece kind, uint first, uint second, long bits)
    {
        uint piece = Reserve(OutputLayout.NodeSize);
        if (piece != 0)
        {
            uint* words = WorkItem.Output + piece;
            words[0] = (uint)kind;
            words[1] = first;
            words[2] = second;
            Put(words + 3, bits);
        }

        return piece;
    }

    public static uint AddString(string? text)
    {
        uint piece = text is null ? 0 : Reserve(OutputLayout.SizeOfCharacters((uint)text.Length));
        if (piece != 0)
        {
            uint* words = WorkItem.Output + piece;
            words[0] = (uint)Piece.Characters;
            words[1] = (uint)text!.Length;
            fixed (char* characters = text)
            {
                for (int index = 0; index < text.Length; index += 2)
                {
                    words[2 + (index >> 1)] =
                        characters[index] | ((uint)characters[Math.Min(index + 1, text.Length - 1)] << 16);
                }
            }
        }

        return piece;
    }

    public static uint AddObject(object? value) => value is null
        ? 0
        : Text.Store(Text.Describe(value)
            ?? throw new NotSupportedException("A kernel prints only strings and values; print this object's fields."));

    public static uint Stored(uint piece) => piece;

    // Returns 0 if there is no room. The first test keeps the counter from wrapping around.
    private static uint Reserve(uint size)
    {
        uint* output = WorkItem.Output;
        uint capacity = output[OutputLayout.Capacity];
        uint start = Volatile.Read(ref output[OutputLayout.Used]);
        if (start < capacity)
        {
            start = Interlocked.Add(ref output[OutputLayout.Used], size) - size;
        }

        if (start < capacity)
        {
            output[start] = (uint)Piece.End;
        }

        return start < capacity & size <= capacity - start ? start : 0;
    }

    private static void Put(uint* words, long value)
    {
        words[0] = (uint)value;
        words[1] = (uint)(value >> 32);
    }
}
