package dev.sugarcube.kernels.attention;

import dev.sugarcube.Atomics;
import dev.sugarcube.Item;
import dev.sugarcube.Subgroup;
import dev.sugarcube.kernels.attention.heads.Heads;
import dev.sugarcube.kernels.attention.heads.Scores;
import dev.sugarcube.kernels.attention.heads.Sight;
import dev.sugarcube.kernels.attention.heads.WideFloat;

/** Lets a group that has stored a tile of the output replace what it has left infinite or NaN, by {@link FallbackAttention}. */
final class Repairs {
    private final Item item;
    private final int rows;
    private final int columns;

    /** A bit for each element, row by row, and then a flag. */
    private final int[] marks;

    /** The columns are a multiple of 32. */
    Repairs(Item item, int rows, int columns) {
        this.item = item;
        this.rows = rows;
        this.columns = columns;
        marks = item.sharedInts(bytes(rows, columns) / Integer.BYTES);
    }

    static int bytes(int rows, int columns) {
        return rows * columns / Byte.SIZE + Integer.BYTES;
    }

    /** Tells the whole group whether any may be needed, from the sum of the squares of each item's elements. */
    boolean areNeeded(float squares) {
        if (!Scores.isInRange(squares)) {
            marks[marks.length - 1] = 1;
        }
        item.barrier();
        return item.broadcast(marks[marks.length - 1], 0) != 0;
    }

    void offer(int row, int column, float value) {
        int place = row * columns + column;
        Atomics.or(marks, wordOf(place), WideFloat.isFinite(value) ? 0 : 1 << place);
    }

    /** For a tile that an earlier launch has stored. */
    void makeFromOutput(Heads heads, int head, int top) {
        for (int place = item.localIndex(); place < rows * columns; place += item.groupSize()) {
            int query = Sight.clamp(top + place / columns, heads.out().rows());
            int column = Sight.clamp(place % columns, heads.out().columns());
            offer(place / columns, place % columns, heads.load(head, query, column));
        }
        make(heads, head, top, 0);
    }

    /** Follows the offers of all elements of the tile. Its subgroups take a row each. */
    void make(Heads heads, int head, int top, int left) {
        item.barrier();
        Subgroup subgroup = item.subgroup();
        int runs = columns / subgroup.size();
        for (int run = subgroup.index(); run < rows * runs; run += subgroup.count()) {
            int place = run * subgroup.size() + subgroup.lane();
            int query = top + run / runs;
            int column = left + place % columns;
            boolean isWanted = (marks[wordOf(place)] >> place & 1) != 0
                    && query < heads.out().rows()
                    && column < heads.out().columns();
            // The clamps change nothing that is wanted, but prove the index.
            int row = Math.max(Math.min(query, heads.out().rows() - 1), 0);
            new FallbackAttention(heads.sight(head), subgroup, head, row)
                    .replace(Math.max(Math.min(column, heads.out().columns() - 1), 0), isWanted);
        }
    }

    private int wordOf(int place) {
        return Math.min(place >>> Integer.numberOfTrailingZeros(Integer.SIZE), marks.length - 2);
    }
}
