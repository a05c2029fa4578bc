namespace Cil2Spv.Language.Tests;

/// <summary>Lists that change in a kernel.</summary>
public class ListTests
{
    static List<int>[] Lists() => [.. Enumerable.Range(0, Items).Select(i => new List<int> { i, 5, 7 })];

    [Fact]
    public void SettingAnElementEndsItsEnumeration()
    {
        List<int>[] lists = Lists(), others = Lists();
        AgreeOn<InvalidOperationException>(i =>
        {
            long total = 0;
            List<int> target = i % 3 == 0 ? lists[i] : others[i];
            foreach (int outer in lists[i])
            {
                foreach (int inner in lists[i]) total += outer * inner;
                if (outer == i % 9) target[1] = 5;
            }

            return total;
        });
    }

    [Fact]
    public void ALaterEnumerationIsNotAffected()
    {
        List<int>[] lists = Lists();
        Agree(i =>
        {
            long total = 0;
            for (int round = 0; round < i % 4; round++)
            {
                lists[i][1] = round;
                foreach (int value in lists[i]) total += value;
                total += lists[i].Where(value => value > 2).Count();
            }

            return total;
        });
    }

    [Fact]
    public void ForEachNoticesAChangeThroughAnotherName()
    {
        List<int> list = [1, 2, 3], alias = list;
        AgreeOn<InvalidOperationException>(i =>
        {
            int total = 0;
            list.ForEach(value => total += value == i ? alias[0] = 1 : value);
            return total;
        });
    }

    [Fact]
    public void AListOfTheKernelsOwn() => AgreeOn<InvalidOperationException>(i =>
    {
        List<int> list = [i, 2, 3];
        list.Add(i % 7);
        long total = 0;
        foreach (int value in list)
        {
            total = total * 3 + value;
            if (value == 50) list[0] = 1;
        }

        return total;
    });
}
