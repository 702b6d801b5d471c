package dev.sugarcube.routines.tiles.cooperative;

import dev.sugarcube.Item;
import dev.sugarcube.Unroll;
import dev.sugarcube.compiler.ir.matrix.MatrixFormat;
import dev.sugarcube.routines.tiles.common.SumArrays;
import dev.sugarcube.routines.tiles.common.Sums;
import dev.sugarcube.routines.tiles.common.TileHardware;

/**
 * An accumulator as Vulkan's cooperative matrices. An item's values are its components of its subgroup's fragments, in the
 * layout that was measured, so they never leave its registers.
 */
public final class CooperativeSums extends Sums {
    final Block block;

    /** How many rows and columns of a fragment the item has. */
    final int rowsEach;

    final int columnsEach;

    private final int firstRow;
    private final int firstColumn;

    public CooperativeSums(Item item, MatrixFormat format, int rows, int columns) {
        int lanes = FragmentFacts.lanes();
        int width = FragmentFacts.columns();
        int inRow = lanesAdding(width - 1);
        Block own = Block.of(item, rows, columns);
        Object values = SumArrays.own(format, rows * columns / item.groupSize());
        super(item, values, rows, columns, inRow | (own.neighbours() - 1) * lanes);
        this.block = own;
        this.columnsEach = width >> Integer.bitCount(inRow);
        this.rowsEach = FragmentFacts.rows() * width / lanes / columnsEach;
        int row = own.row();
        int column = own.column();
        for (@Unroll int bit = 0; 1 << bit < lanes; bit++) {
            int place = FragmentFacts.placeOf(1 << bit, 0);
            int isSet = item.localIndex() >>> bit & 1;
            row += isSet * (place / width);
            column += isSet * (place % width);
        }
        this.firstRow = row;
        this.firstColumn = column;
    }

    /** The bits of a lane that decide some bits of an element's place. */
    private static int lanesAdding(int placeBits) {
        int bits = 0;
        for (@Unroll int bit = 1; bit < FragmentFacts.lanes(); bit *= 2) {
            bits |= (FragmentFacts.placeOf(bit, 0) & placeBits) == 0 ? 0 : bit;
        }
        return bits;
    }

    @Override
    public void useRows() {
        TileHardware.need(TileHardware.WHOLE_ROWS);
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
        int fragment = ownRow / rowsEach * block.across() + ownColumn / columnsEach;
        return (fragment * rowsEach + ownRow % rowsEach) * columnsEach + ownColumn % columnsEach;
    }

    @Override
    protected int peerAt(int columnBit) {
        return columnBit < FragmentFacts.columns() ? lanesAdding(columnBit) : 0;
    }
}
