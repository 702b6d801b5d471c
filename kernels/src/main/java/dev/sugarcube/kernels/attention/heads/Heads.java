package dev.sugarcube.kernels.attention.heads;

import dev.sugarcube.IntArray;
import dev.sugarcube.Launcher;
import dev.sugarcube.kernels.common.Divisor;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.product.Matrix;
import dev.sugarcube.kernels.types.ElementType;
import org.jspecify.annotations.Nullable;

/**
 * Attention whose shapes fit. Each matrix has a row for each position; its outer axis is the batch and its inner one the
 * head.
 *
 * @param logSumExp has one column, if it is wanted
 */
public record Heads(
        Matrix queries,
        Matrix keys,
        Matrix values,
        Matrix out,
        @Nullable Matrix logSumExp,
        HeadCounts counts,
        float scale,
        Rules rules,
        MaskReliance reliance,
        Cache cache) {
    /** A tile of the queries of one of all the heads. */
    public record Turn(int head, int tile) {}

    /** So many causal heads take turns. Their keys and values should fit in a GPU's cache together. */
    private static final int INTERLEAVED_HEADS = 8;

    public Heads with(Matrix otherValues, Matrix otherOut) {
        return new Heads(queries, keys, otherValues, otherOut, logSumExp, counts, scale, rules, reliance, cache);
    }

    public Heads with(MaskReliance found) {
        return new Heads(queries, keys, values, out, logSumExp, counts, scale, rules, found, cache);
    }

    /**
     * The same heads after a launch that reports bad lengths and pages, for kernels that have no checks. Those read the
     * lengths from that launch, so its fault spoils what they write.
     */
    public Heads checked(Launcher on, Scratch scratch) {
        Pages pages = cache.pages();
        if (cache.isChecked()) {
            return this;
        }
        IntArray lengths = scratch.ints(batches());
        on.forEach(pages == null ? 1 : Math.max(pages.columns(), 1), batches(), (column, batch) -> {
            Sight sight = sight(batch, 0);
            if (column == 0) {
                lengths.set(batch, sight.keyCount());
            }
            cache.requireLength(batch);
            if (pages != null
                    && sight.keyCount() > column * pages.size().value()
                    && column >= pages.size().quotient(sight.first(0))) {
                pages.require(batch, column);
            }
        });
        Cache sound = new Cache(capacity(), new Cache.OfEach(lengths), pages, true);
        return new Heads(queries, keys, values, out, logSumExp, counts, scale, rules, reliance, sound);
    }

    public int batches() {
        return counts.batches();
    }

    /** Those of the queries, in a batch. */
    public int heads() {
        return counts.heads();
    }

    public int keyHeads() {
        return counts.keyHeads();
    }

    public int sharing() {
        return counts.sharing().value();
    }

    /** The most keys that a sequence can have. */
    public int capacity() {
        return cache.capacity();
    }

    /** The most that the queries of a head can see together. */
    public int reach() {
        return (int) Math.min(capacity(), rules.window() + (queries.rows() - 1L));
    }

    /** The heads of all batches. */
    public int count() {
        return batches() * heads();
    }

    /** The queries of all heads. */
    public int lines() {
        return count() * queries.rows();
    }

    /**
     * The order in which groups take the heads' tiles. Later causal queries see more keys, so they go first, across several
     * heads. Otherwise the last head's longest tiles would start late, and run on while most of a GPU is idle.
     */
    public Turn turn(int group, Divisor tiles) {
        return turn(group, tiles, count());
    }

    /** The same for some number of heads. */
    public Turn turn(int group, Divisor tiles, int count) {
        // The clamps change nothing, but prove the indices.
        int head = Math.max(Math.min(tiles.quotient(group), count - 1), 0);
        if (!rules.isCausal() && !rules.hasMask()) {
            return new Turn(head, tiles.remainder(group));
        }
        int first = head / INTERLEAVED_HEADS * INTERLEAVED_HEADS;
        int together = Math.max(Math.min(count - first, INTERLEAVED_HEADS), 1);
        int place = Math.max(group - first * tiles.value(), 0);
        return new Turn(
                Math.min(first + place % together, count - 1), Math.max(tiles.value() - 1 - place / together, 0));
    }

    /** Where one of all the heads starts, in the queries or the output. */
    public int start(Matrix matrix, int head) {
        return matrix.start(counts.batchOf(head), counts.withinBatch(head));
    }

    /** The same in keys or values that are not paged. */
    public int sharedStart(Matrix matrix, int head) {
        return matrix.start(counts.batchOf(head), counts.keyHeadOf(counts.withinBatch(head)));
    }

    /** That of one of all the heads. */
    public Sight sight(int head) {
        return sight(counts.batchOf(head), counts.withinBatch(head));
    }

    public Sight sight(int batch, int head) {
        return new Sight(this, batch, head, cache.keyCount(Sight.clamp(batch, batches())));
    }

    /** For one of all the heads. */
    public void requireLength(int head) {
        cache.requireLength(counts.batchOf(head));
    }

    public float load(int head, int query, int column) {
        return ElementType.floats().load(out.array(), outIndex(head, query, column));
    }

    public void store(int head, int query, int column, float value) {
        ElementType.store(out.array(), outIndex(head, query, column), value);
    }

    /** Does nothing unless it is wanted. */
    public void storeLogSumExp(int head, int query, float value) {
        if (logSumExp != null) {
            ElementType.store(logSumExp.array(), start(logSumExp, head) + query * logSumExp.rowStride(), value);
        }
    }

    private int outIndex(int head, int query, int column) {
        return start(out, head) + query * out.rowStride() + column * out.columnStride();
    }
}
