package dev.sugarcube.kernels.product;

import dev.sugarcube.Comptime;
import dev.sugarcube.Item;
import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.types.Cells;
import dev.sugarcube.kernels.types.SumType;

/**
 * One factor of a tiled product on its way through shared memory. The matrix's columns are the terms of the sums. A
 * group takes {@code size} rows and {@code depth} columns at a time, in runs of four, and lays them out column by column.
 *
 * @param isRowMajor whether a run lies along a row
 * @param isWide whether all runs are whole and aligned
 */
public record Panel<T extends Number>(
        SumType<T> type,
        Matrix matrix,
        @Comptime int size,
        @Comptime int depth,
        @Comptime boolean isRowMajor,
        @Comptime boolean isWide) {
    private static final int RUN = Tiling.RUN;

    public static <T extends Number> Panel<T> of(SumType<T> type, Matrix matrix, int size, int depth) {
        boolean isRowMajor = matrix.isRowMajor();
        boolean isWide = (isRowMajor ? matrix : matrix.transposed()).hasRunsOf(RUN);
        return new Panel<>(type, matrix, size, depth, isRowMajor, isWide);
    }

    /** The padding sends the two runs that neighbouring items take from a row to different banks. */
    public static int pitch(int size) {
        return size + RUN;
    }

    public int sharedLength() {
        return depth * pitch(size);
    }

    /** Room for one item's part. */
    public Cells<T> registers(Item item) {
        return type.local(size * depth / item.groupSize());
    }

    /** Loads columns that all exist. Rows past the last repeat earlier ones, whose sums nobody stores. */
    void fetch(Item item, Cells<T> registers, int start, int top, int left) {
        for (@Unroll int i = 0; i < registers.length(); i++) {
            registers.set(i, load(start, top + runRow(item, i), left + runColumn(item, i), i % RUN, false));
        }
    }

    /** Like {@link #fetch}, but columns before the first or from the end on give zeros. */
    void fetchEdge(Item item, Cells<T> registers, int start, int top, int left, int end) {
        fetchClamped(item, registers, start, top, left);
        clearEdge(item, registers, left, end);
    }

    /** Like {@link #fetch}, but columns that do not exist repeat others. */
    public void fetchClamped(Item item, Cells<T> registers, int start, int top, int left) {
        for (@Unroll int i = 0; i < registers.length(); i++) {
            registers.set(i, load(start, top + runRow(item, i), left + runColumn(item, i), i % RUN, true));
        }
    }

    /** Zeroes the fetched columns before the first or from the end on. This waits for the loads. */
    public void clearEdge(Item item, Cells<T> registers, int left, int end) {
        for (@Unroll int i = 0; i < registers.length(); i++) {
            if (Integer.compareUnsigned(left + column(item, i), end) >= 0) {
                registers.set(i, type.zero());
            }
        }
    }

    /** The panel's row that one of an item's registers holds. */
    public int row(Item item, int register) {
        return runRow(item, register) + (isRowMajor ? 0 : register % RUN);
    }

    /** The panel's column that one of an item's registers holds. */
    public int column(Item item, int register) {
        return runColumn(item, register) + (isRowMajor ? register % RUN : 0);
    }

    private T load(int start, int row, int column, int lane, boolean clampsColumn) {
        int rows = matrix.rows();
        int columns = matrix.columns();
        int index;
        if (isRowMajor) {
            int line = start + Math.min(row, rows - 1) * matrix.rowStride();
            index = isWide
                    ? line + (clampsColumn ? within(column, columns - RUN) : column) + lane
                    : line
                            + (clampsColumn ? within(column + lane, columns - 1) : column + lane)
                                    * matrix.columnStride();
        } else {
            int line = start + (clampsColumn ? within(column, columns - 1) : column) * matrix.columnStride();
            index = isWide
                    ? line + Math.min(row, rows - RUN) + lane
                    : line + Math.min(row + lane, rows - 1) * matrix.rowStride();
        }
        return type.load(matrix.array(), index);
    }

    private static int within(int index, int last) {
        return Math.max(Math.min(index, last), 0);
    }

    /** Stores what has been fetched. */
    public void stash(Item item, Cells<T> registers, Cells<T> shared, int base) {
        for (@Unroll int i = 0; i < registers.length(); i++) {
            int first = base + runColumn(item, i) * pitch(size) + runRow(item, i);
            shared.set(first + i % RUN * (isRowMajor ? pitch(size) : 1), registers.get(i));
        }
    }

    /** Reads an item's runs of a column of some size, which starts at the base. */
    static <T> void read(Cells<T> shared, int base, int size, int position, Cells<T> fragment) {
        int first = base + position * RUN;
        for (@Unroll int i = 0; i < fragment.length(); i++) {
            fragment.set(i, shared.get(first + (i / RUN * (size * RUN / fragment.length()) + i % RUN)));
        }
    }

    /** Where the run that holds one of an item's registers starts. Groups and panels are powers of two in size. */
    private int runRow(Item item, int register) {
        int earlier = register / RUN * item.groupSize();
        return isRowMajor ? item.localIndex() / 2 % size + earlier / 2 % size : item.localIndex() % (size / RUN) * RUN;
    }

    private int runColumn(Item item, int register) {
        int earlier = register / RUN * item.groupSize();
        int own = item.localIndex();
        return isRowMajor
                ? (own % 2 + own / (2 * size) * 2) * RUN + earlier / (2 * size) * 2 * RUN
                : own / (size / RUN) + earlier / (size / RUN);
    }
}
