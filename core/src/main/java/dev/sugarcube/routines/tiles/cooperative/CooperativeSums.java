package dev.sugarcube.routines.tiles.cooperative;

import dev.sugarcube.Item;
import dev.sugarcube.Unroll;
import dev.sugarcube.compiler.ir.matrix.MatrixFormat;
import dev.sugarcube.routines.tiles.common.Indices;
import dev.sugarcube.routines.tiles.common.SumArrays;
import dev.sugarcube.routines.tiles.common.Sums;
import dev.sugarcube.routines.tiles.common.TileHardware;

/**
 * An accumulator as Vulkan's cooperative matrices. The device's subgroups form a grid, in which each holds a block of
 * fragments. An item's values are its components of those, in the layout that was measured, so they never leave its registers.
 */
public final class CooperativeSums extends Sums {
    /** How many fragments the subgroup has each way. */
    final int down;

    final int across;

    /** Where its block begins. */
    final int blockRow;

    final int blockColumn;

    /** How many rows and columns of a fragment the item has. */
    final int rowsEach;

    final int columnsEach;

    private final int firstRow;
    private final int firstColumn;

    private CooperativeSums(Item item, MatrixFormat format, int rows, int columns, int subgroupsAcross) {
        int lanes = FragmentFacts.lanes();
        int width = FragmentFacts.columns();
        int inRow = lanesAdding(width - 1);
        Object values = SumArrays.own(format, rows * columns / item.groupSize());
        super(item, values, rows, columns, inRow | (subgroupsAcross - 1) * lanes);
        int height = rows * subgroupsAcross / (item.groupSize() / lanes);
        this.down = height / FragmentFacts.rows();
        this.across = columns / subgroupsAcross / width;
        this.blockRow = Indices.divide(subgroupOf(item), subgroupsAcross) * height;
        this.blockColumn = Indices.remainder(subgroupOf(item), subgroupsAcross) * across * width;
        this.columnsEach = width >> Integer.bitCount(inRow);
        this.rowsEach = FragmentFacts.rows() * width / lanes / columnsEach;
        int row = blockRow;
        int column = blockColumn;
        for (@Unroll int bit = 0; 1 << bit < lanes; bit++) {
            int place = FragmentFacts.placeOf(1 << bit, 0);
            int isSet = item.localIndex() >>> bit & 1;
            row += isSet * (place / width);
            column += isSet * (place % width);
        }
        this.firstRow = row;
        this.firstColumn = column;
    }

    public static CooperativeSums of(Item item, MatrixFormat format, int rows, int columns) {
        int subgroups = item.groupSize() / FragmentFacts.lanes();
        return new CooperativeSums(
                item,
                format,
                rows,
                columns,
                subgroupsAcross(subgroups, rows / FragmentFacts.rows(), columns / FragmentFacts.columns()));
    }

    /**
     * The number side by side with which they load the fewest factors, or the least if the kernel works on rows. A driver offers
     * only sizes for which some number fits.
     */
    private static int subgroupsAcross(int subgroups, int allDown, int allAcross) {
        int best = 0;
        int fewest = Integer.MAX_VALUE;
        for (@Unroll int side = 1; side <= subgroups; side *= 2) {
            int cost = TileHardware.usesRows() ? side : allDown * side / subgroups + allAcross / side;
            if (subgroups % side == 0 && allAcross % side == 0 && allDown % (subgroups / side) == 0 && cost < fewest) {
                best = side;
                fewest = cost;
            }
        }
        return best;
    }

    static int subgroupOf(Item item) {
        return Indices.divide(item.localIndex(), FragmentFacts.lanes());
    }

    /** The bits of a lane that decide some bits of an element's place. */
    private static int lanesAdding(int placeBits) {
        int bits = 0;
        for (@Unroll int bit = 1; bit < FragmentFacts.lanes(); bit *= 2) {
            bits |= (FragmentFacts.placeOf(bit, 0) & placeBits) == 0 ? 0 : bit;
        }
        return bits;
    }

    boolean hasWholeRows() {
        return across * FragmentFacts.columns() == columns();
    }

    @Override
    public void useRows() {
        TileHardware.useRows();
    }

    @Override
    protected int firstRow() {
        return firstRow;
    }

    @Override
    protected int rowOffset(int ownRow) {
        return ownRow / rowsEach * FragmentFacts.rows()
                + FragmentFacts.placeOf(0, ownRow % rowsEach * columnsEach) / FragmentFacts.columns();
    }

    @Override
    protected int firstColumn() {
        return firstColumn;
    }

    @Override
    protected int columnOffset(int ownColumn) {
        return ownColumn / columnsEach * FragmentFacts.columns() + FragmentFacts.placeOf(0, ownColumn % columnsEach);
    }

    @Override
    public int valueAt(int ownRow, int ownColumn) {
        int fragment = ownRow / rowsEach * across + ownColumn / columnsEach;
        return (fragment * rowsEach + ownRow % rowsEach) * columnsEach + ownColumn % columnsEach;
    }

    @Override
    protected int peerAt(int columnBit) {
        return columnBit < FragmentFacts.columns() ? lanesAdding(columnBit) : 0;
    }
}
