namespace Cil2Spv.Language.Tests;

/// <summary>Chains that are long enough for the compiler to postpone inlining a part of them.</summary>
public class CallChainTests
{
    interface ILevel
    {
        static abstract int Run(int value, ref int count, Func<int, int> last);
    }

    struct End : ILevel
    {
        public static int Run(int value, ref int count, Func<int, int> last) => last(value);
    }

    struct Level<T> : ILevel where T : ILevel
    {
        public static int Run(int value, ref int count, Func<int, int> last)
        {
            int mixed = (value * 31 + count) ^ (value >> 3);
            count += mixed & 7;
            return T.Run(mixed, ref count, last) * 3 + (count ^ value);
        }
    }

    struct Eight<T> : ILevel where T : ILevel
    {
        public static int Run(int value, ref int count, Func<int, int> last)
        {
            try
            {
                return Level<Level<Level<Level<Level<Level<Level<Level<T>>>>>>>>.Run(value, ref count, last);
            }
            finally
            {
                count *= 5;
            }
        }
    }

    static int Chain<T>(int value, ref int count, Func<int, int> last) where T : ILevel =>
        Eight<Eight<Eight<Eight<Eight<Eight<T>>>>>>.Run(value, ref count, last);

    [Fact]
    public void AnExceptionPassesEachLevel() => Agree(i =>
    {
        int count = i;
        try
        {
            return Chain<End>(i, ref count, value => 100 / (value & 3)) + count;
        }
        catch (DivideByZeroException)
        {
            return -count;
        }
    });

    [Fact]
    public void AChainIsCalledAgain() => AgreeOn<OverflowException>(i =>
    {
        int count = 0, first = Chain<Level<End>>(i, ref count, value => value + i);
        return Chain<Level<End>>(first, ref count, value => checked(value * 2)) + count;
    });
}
