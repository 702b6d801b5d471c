package dev.sugarcube.kernels.product;

import dev.sugarcube.Comptime;

/**
 * How a group divides a tile of sums among its items. An item's rows and its columns come in runs of four, which are
 * spread evenly over the tile, so that a subgroup's wide reads of shared memory meet no bank twice.
 *
 * @param depth how many terms of each sum pass through shared memory at once; a multiple of 8
 */
public record Tiling(
        @Comptime int rows,
        @Comptime int columns,
        @Comptime int depth,
        @Comptime int itemRows,
        @Comptime int itemColumns)
        implements Estimate.Kernel {
    public static final int RUN = 4;
    /** Thirty-two neighbouring items cover a patch of runs that is four high and eight wide. */
    private static final int PATCH_HEIGHT = 4;

    private static final int PATCH_WIDTH = 8;

    /** In microseconds: for a multiply-add, a read of shared memory, a fetched element and a stored one. */
    private static final double MULTIPLY = 4.0e-6;

    private static final double READ = 7.0e-6;
    private static final double FETCH = 6e-6;
    private static final double STORE = 26e-6;

    /** An item's fixed work. */
    private static final double ITEM = 5.0e-3;

    /** A multiprocessor has registers for about so many sums. */
    private static final int RESIDENT_SUMS = 24576;

    /** It runs so many items side by side, and its waits cost as much as some more. */
    private static final int LANES = 128;

    private static final int IDLE_ITEMS = 16;

    /** This tiling, or one whose items have twice the columns if a matrix has more. */
    public Tiling widenedFor(int width) {
        return width > columns ? new Tiling(rows, 2 * columns, depth, itemRows, 2 * itemColumns) : this;
    }

    int itemsDown() {
        return rows / itemRows;
    }

    public int itemsAcross() {
        return columns / itemColumns;
    }

    public int groupSize() {
        return itemsDown() * itemsAcross();
    }

    /** Items go in a zigzag, since NVIDIA serves a wide read in half the time if neighbours pair up on an address. */
    public int y(int item) {
        int patch = item / (PATCH_HEIGHT * PATCH_WIDTH);
        return patch / (itemsAcross() / PATCH_WIDTH) * PATCH_HEIGHT + (item >> 3 & 2) + (item & 1);
    }

    public int x(int item) {
        int patch = item / (PATCH_HEIGHT * PATCH_WIDTH);
        return patch % (itemsAcross() / PATCH_WIDTH) * PATCH_WIDTH + (item >> 1 & 7);
    }

    /** Where in the tile one of an item's rows lies. */
    public int row(int y, int index) {
        return y * RUN + (index / RUN * itemsDown() * RUN + index % RUN);
    }

    public int column(int x, int index) {
        return x * RUN + (index / RUN * itemsAcross() * RUN + index % RUN);
    }

    @Override
    public long groups(Product<?> product) {
        return product.tiles(rows, columns);
    }

    @Override
    public int usefulGroups() {
        return Math.max(RESIDENT_SUMS / (rows * columns), 1);
    }

    /** Groups run in waves, and a wave of few items cannot hide its waits. */
    @Override
    public double microseconds(Product<?> product, long groups, int terms) {
        double area = rows * columns;
        double step = area * (MULTIPLY + READ / itemRows + READ / itemColumns) + (rows + columns) * FETCH;
        double each = Math.ceilDiv(terms, depth) * depth * step + area * STORE + groupSize() * ITEM;
        // A single wave of three times the lanes was measured to take as long as one of four.
        long charged = groups * groupSize() == 3 * LANES ? groups * 4 / 3 : groups;
        long last = charged % usefulGroups();
        double lastItems = last == 0 ? 0 : Math.ceilDiv(last * groupSize(), LANES) * LANES + IDLE_ITEMS;
        return each * (charged - last + lastItems / groupSize());
    }

    @Override
    public String toString() {
        return rows + "x" + columns + "x" + depth + " by " + itemRows + "x" + itemColumns;
    }
}
