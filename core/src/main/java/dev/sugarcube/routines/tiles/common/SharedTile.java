package dev.sugarcube.routines.tiles.common;

import dev.sugarcube.Item;
import dev.sugarcube.compiler.ir.matrix.MatrixFormat;
import org.jspecify.annotations.Nullable;

/**
 * A tile in shared memory.
 */
public final class SharedTile implements Factor {
    public final int[] memory;
    public final int start;
    public final TileLayout layout;
    public final boolean isColumnMajor;

    /** What has put it there, or null if it stays for good and every item can see it. */
    private final @Nullable Copier<?> copier;

    /** How many tiles the copier had given once it gave this one. */
    private final int turn;

    SharedTile(
            int[] memory, int start, TileLayout layout, boolean isColumnMajor, @Nullable Copier<?> copier, int turn) {
        this.memory = memory;
        this.start = start;
        this.layout = layout;
        this.isColumnMajor = isColumnMajor;
        this.copier = copier;
        this.turn = turn;
    }

    @Override
    public int rows() {
        return isColumnMajor ? layout.width() : layout.lines();
    }

    @Override
    public int columns() {
        return isColumnMajor ? layout.lines() : layout.width();
    }

    public SharedTile transposed() {
        return new SharedTile(memory, start, layout, !isColumnMajor, copier, turn);
    }

    @Override
    public MatrixFormat format() {
        return layout.format();
    }

    /** Whether its elements are known to have no more bits than its format. */
    public boolean isRounded() {
        return copier != null && copier.rounds();
    }

    @Override
    public SharedTile shared() {
        return this;
    }

    /** This tile, for good. Its copier must not be used again. */
    public SharedTile kept() {
        return new SharedTile(memory, start, layout, isColumnMajor, null, 0);
    }

    /** The index in memory of the word that holds an element. */
    public int indexOf(int row, int column) {
        return start + offsetOf(row, column);
    }

    /** The same for an element that lies a constant way ahead of another, by whole words. */
    public int indexAhead(int row, int column, int rowsAhead, int columnsAhead) {
        return isColumnMajor
                ? layout.indexAhead(start, column, format().wordsIn(row), columnsAhead, format().wordsIn(rowsAhead))
                : layout.indexAhead(start, row, format().wordsIn(column), rowsAhead, format().wordsIn(columnsAhead));
    }

    /** The same from the tile's start. */
    public int offsetOf(int row, int column) {
        return layout.indexOf(isColumnMajor ? column : row, format().wordsIn(isColumnMajor ? row : column));
    }

    public float get(int row, int column) {
        return PackedElements.element(
                format(), TileHardware.load(memory, indexOf(row, column)), isColumnMajor ? row : column);
    }

    /** A float that lies a constant number of rows below one, and at a constant place in a chunk of columns. */
    public float floatNear(int row, int rowsBelow, int chunk, int inChunk) {
        int column = chunk * TileHardware.CHUNK_WORDS;
        int index = isColumnMajor
                ? layout.indexNear(column, inChunk, row, rowsBelow)
                : layout.indexNear(row, rowsBelow, column, 0) + inChunk;
        return Float.intBitsToFloat(TileHardware.load(memory, start + index));
    }

    public double getDouble(int row, int column) {
        int index = indexOf(row, column);
        long high = TileHardware.load(memory, index + 1);
        return Double.longBitsToDouble(high << Integer.SIZE | Integer.toUnsignedLong(TileHardware.load(memory, index)));
    }

    /** Four elements of one byte each from a row, from a column on that is a multiple of four. */
    public int fourBytes(int row, int column) {
        if (!isColumnMajor) {
            return TileHardware.load(memory, indexOf(row, column));
        }
        return PackedElements.assemble(
                format(),
                0,
                (next, _) -> PackedElements.byteOf(TileHardware.load(memory, indexOf(row, column + next)), row));
    }

    /** Lets every item read both tiles, with one barrier at most. */
    public static void prepare(Item item, SharedTile left, SharedTile right) {
        boolean leftWaits = left.claim();
        boolean rightWaits = right.claim();
        if (leftWaits || rightWaits) {
            TileHardware.barrier(item);
        }
        left.afterBarrier(leftWaits);
        right.afterBarrier(rightWaits);
    }

    /** Whether a barrier must come before it is read. The caller sees to that. */
    private boolean claim() {
        if (copier == null) {
            return false;
        }
        if (turn != copier.turn()) {
            throw new IllegalStateException("a tile is used after its pipeline's next() has replaced it");
        }
        return copier.claimBarrier();
    }

    private void afterBarrier(boolean wasClaimed) {
        if (wasClaimed && copier != null) {
            copier.afterBarrier();
        }
    }

    /** Follows reads of both tiles by anything but {@code wgmma}, with one barrier at most. */
    public static void finishReads(Item item, SharedTile left, SharedTile right) {
        boolean leftWaits = left.finishReads();
        boolean rightWaits = right.copier != left.copier && right.finishReads();
        if (leftWaits || rightWaits) {
            TileHardware.barrier(item);
        }
    }

    private boolean finishReads() {
        return copier != null && copier.finishReads();
    }
}
