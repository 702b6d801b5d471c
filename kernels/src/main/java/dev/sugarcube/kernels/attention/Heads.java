package dev.sugarcube.kernels.attention;

import dev.sugarcube.Comptime;
import dev.sugarcube.IntParam;
import dev.sugarcube.kernels.common.Divisor;
import dev.sugarcube.kernels.product.Matrix;
import dev.sugarcube.kernels.types.ElementType;
import org.jspecify.annotations.Nullable;

/**
 * Attention whose shapes fit. Each matrix has a row for each position; its outer axis is the batch and its inner one the
 * head.
 *
 * @param sharing how many neighbouring heads of the queries share one of the keys and values
 * @param isCausal whether the last query sees all keys, and each earlier query one fewer
 * @param length how many keys count, if not all
 */
public record Heads(
        Matrix queries,
        Matrix keys,
        Matrix values,
        Matrix out,
        int batches,
        int heads,
        int sharing,
        float scale,
        @Comptime boolean isCausal,
        @Nullable IntParam length) {
    /** A tile of the queries of one of all the heads. */
    record Turn(int head, int tile) {}

    /** So many causal heads take turns. Their keys and values should fit in a GPU's cache together. */
    private static final int INTERLEAVED_HEADS = 8;

    /** The heads of all batches. */
    int count() {
        return batches * heads;
    }

    /** The queries of all heads. */
    int lines() {
        return count() * queries.rows();
    }

    /**
     * The order in which groups take the heads' tiles. Later causal queries see more keys, so they go first, across several
     * heads. Otherwise the last head's longest tiles would start late, and run on while most of a GPU is idle.
     */
    Turn turn(int group, Divisor tiles) {
        // The clamps change nothing, but prove the indices.
        int head = Math.max(Math.min(tiles.quotient(group), count() - 1), 0);
        if (!isCausal) {
            return new Turn(head, tiles.remainder(group));
        }
        int first = head / INTERLEAVED_HEADS * INTERLEAVED_HEADS;
        int together = Math.max(Math.min(count() - first, INTERLEAVED_HEADS), 1);
        int place = Math.max(group - first * tiles.value(), 0);
        return new Turn(
                Math.min(first + place % together, count() - 1), Math.max(tiles.value() - 1 - place / together, 0));
    }

    /** Where one of all the heads starts, in the queries or the output. */
    int start(Matrix matrix, int head) {
        return matrix.start(head / heads, head % heads);
    }

    /** The same in the keys or the values. */
    int sharedStart(Matrix matrix, int head) {
        return matrix.start(head / heads, head % heads / sharing);
    }

    /** How many keys count. A bad length is clamped, for {@link #requireLength} to report. */
    int keyCount() {
        return length == null ? keys.rows() : Math.max(Math.min(length.get(), keys.rows()), 0);
    }

    /** How many of them a query sees, which is negative for some if there are fewer keys than queries. */
    int visibleTo(int query) {
        return isCausal ? keyCount() - (queries.rows() - 1 - query) : keyCount();
    }

    /** A kernel calls this last, since after a check its loops would have to vote. */
    void requireLength() {
        if (length != null && length.get() != keyCount()) {
            throw new IllegalArgumentException("Attention.cached: the length is " + length.get()
                    + ", but the cache holds from 0 to " + keys.rows() + " positions");
        }
    }

    float load(int head, int query, int column) {
        return ElementType.floats().load(out.array(), outIndex(head, query, column));
    }

    void store(int head, int query, int column, float value) {
        ElementType.store(out.array(), outIndex(head, query, column), value);
    }

    private int outIndex(int head, int query, int column) {
        return start(out, head) + query * out.rowStride() + column * out.columnStride();
    }
}
