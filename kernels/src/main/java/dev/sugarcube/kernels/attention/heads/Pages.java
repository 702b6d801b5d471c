package dev.sugarcube.kernels.attention.heads;

import dev.sugarcube.IntArray;
import dev.sugarcube.kernels.common.Divisor;

/**
 * The table of a paged cache, with a row for each sequence.
 *
 * @param size the positions of a page
 * @param count the pages of the pool
 */
public record Pages(IntArray table, int offset, int rowStride, int columns, int columnStride, Divisor size, int count) {
    /** The page that holds a key. A bad one is clamped, for {@link #require} to report. */
    public int holding(int batch, int key) {
        return Sight.clamp(entry(batch, size.quotient(key)), count);
    }

    private int entry(int batch, int column) {
        return table.get(offset + batch * rowStride + Sight.clamp(column, columns) * columnStride);
    }

    void require(int batch, int column) {
        int page = entry(batch, column);
        if (page < 0 || page >= count) {
            throw new IllegalArgumentException("Attention: entry " + column + " of the pages of sequence " + batch
                    + " is " + page + ", but the pool has " + count + " pages");
        }
    }
}
