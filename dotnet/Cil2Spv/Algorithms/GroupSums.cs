using System.Numerics;

namespace Cil2Spv.Algorithms;

/// <summary>
/// Sums over a workgroup whose size is a multiple of <see cref="Rows"/>. The order of the additions depends on that
/// size alone, so every device rounds alike.
/// </summary>
internal readonly ref struct GroupSums<T>
    where T : unmanaged, IAdditionOperators<T, T, T>, IAdditiveIdentity<T, T>
{
    private const int Rows = 16;

    // A row for each of the first work items to add up, with the row's total at its end.
    private readonly Span<T> cells;

    public GroupSums() => cells = Workgroup.SharedUninitialized<T>(Workgroup.Size + Rows);

    private static int Columns => Workgroup.Size / Rows;

    /// <summary>The sum of the values of the work items before this one. A barrier must separate two calls.</summary>
    public T Before(T value, out T total)
    {
        int local = Workgroup.LocalIndex, ownRow = local / Columns;
        cells[local + ownRow] = value;
        Workgroup.Barrier();
        if (local < Rows)
        {
            Span<T> row = cells.Slice(local * (Columns + 1), Columns + 1);
            T sum = T.AdditiveIdentity;
            for (int column = 0; column < Columns; column++)
            {
                (row[column], sum) = (sum, sum + row[column]);
            }

            row[Columns] = sum;
        }

        Workgroup.Barrier();
        T above = total = T.AdditiveIdentity;
        for (int row = 0; row < Rows; row++)
        {
            above = row == ownRow ? total : above;
            total += cells[row * (Columns + 1) + Columns];
        }

        return above + cells[local + ownRow];
    }
}
