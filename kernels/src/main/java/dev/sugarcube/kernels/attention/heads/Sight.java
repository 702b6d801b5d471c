package dev.sugarcube.kernels.attention.heads;

import dev.sugarcube.kernels.product.Matrix;
import java.util.function.IntUnaryOperator;

/**
 * What the queries of one head see. Each has a range of the keys, of which a mask may hide some. The user's lambdas are
 * called only for a query that exists and a key in its range.
 *
 * @param head within its batch
 */
public record Sight(Heads heads, int batch, int head, int keyCount) {
    /** The nearest index below a count. Most calls change nothing, but prove an index. */
    public static int clamp(int index, int count) {
        return Math.max(Math.min(index, count - 1), 0);
    }

    /** That of another head of the batch. */
    public Sight ofHead(int other) {
        return new Sight(heads, batch, other, keyCount);
    }

    /** Where a query's range ends, which is negative for some if there are fewer keys than queries. */
    public int end(int query) {
        return heads.rules().isCausal() ? keyCount - (heads.queries().rows() - 1 - query) : keyCount;
    }

    public int first(int query) {
        return heads.rules().hasWindow()
                ? Math.max(Math.max(end(query), 0) - heads.rules().window(), 0)
                : 0;
    }

    /** The first query whose range has a key, if any has. */
    public int firstQuery(int key) {
        return heads.rules().isCausal() ? Math.max(heads.queries().rows() - (keyCount - key), 0) : 0;
    }

    /** Where the queries end whose ranges have a key of the sequence. */
    public int endOfQueries(int key) {
        int queries = heads.queries().rows();
        return heads.rules().hasWindow()
                ? queries - Math.max(keyCount - key - heads.rules().window(), 0)
                : queries;
    }

    /** Whether some keys are in the ranges of all queries from one to another. */
    public boolean spans(int firstQuery, int lastQuery, int firstKey, int keys) {
        return Math.max(end(firstQuery), 0) - firstKey >= keys
                && (!heads.rules().hasWindow() || first(lastQuery) <= firstKey);
    }

    /** The first key of a tile that lies within the capacity, in a form that proves its keys' bounds and alignment. */
    public int startOfWhole(int tile, int keys) {
        return clamp(tile, heads.capacity() / keys) * keys;
    }

    public boolean sees(int query, int key) {
        return sees(query, 0, key);
    }

    /** For the key at a column of a tile. All that does not depend on the column is then computed once for a row. */
    public boolean sees(int query, int firstKey, int column) {
        int low = first(query) - firstKey;
        int high = Math.max(end(query), 0) - firstKey;
        return column < high && (!heads.rules().hasWindow() || column >= low) && passes(query, firstKey + column);
    }

    /** For a key in the query's range. */
    public boolean passes(int query, int key) {
        return passesAt(query, clamp(key, heads.capacity()));
    }

    /** The same for a key whose bounds the compiler knows. */
    public boolean passesAt(int query, int key) {
        Rules.Mask mask = heads.rules().mask();
        return mask == null || mask.sees(ownBatch(), ownHead(), position(query), key);
    }

    /** What the user's function makes of a scaled score of a key that the query sees. */
    public float changed(float score, int query, int key) {
        return changedAt(score, query, clamp(key, heads.capacity()));
    }

    /** A score beyond a float's range reaches the function as the largest float. */
    public WideFloat changed(WideFloat score, int query, int key) {
        return heads.rules().changesScores() ? WideFloat.of(changed(score.toFloat(), query, key)) : score;
    }

    /** Like {@link #changed(float, int, int)}, for a key whose bounds the compiler knows. */
    public float changedAt(float score, int query, int key) {
        ScoreChange function = heads.rules().score();
        return function == null ? score : function.apply(score, ownBatch(), ownHead(), position(query), key);
    }

    /** The derivative of that function. */
    public float slope(float score, int query, int key) {
        ScoreChange function = heads.rules().score();
        return function == null
                ? 1
                : function.slope(score, ownBatch(), ownHead(), position(query), clamp(key, heads.capacity()));
    }

    private int ownBatch() {
        return clamp(batch, heads.batches());
    }

    private int ownHead() {
        return clamp(head, heads.heads());
    }

    private int position(int query) {
        return heads.rules().isCausal()
                ? clamp(end(query) - 1, heads.capacity())
                : clamp(query, heads.queries().rows());
    }

    /** Where a query's row starts, in a matrix that has one for each. */
    public int queryStart(Matrix matrix, int query) {
        return matrix.start(batch, head) + clamp(query, matrix.rows()) * matrix.rowStride();
    }

    /** Where a key's row starts, in the keys or the values. */
    public int rowStart(Matrix matrix, int key) {
        return rowStarts(matrix).applyAsInt(key);
    }

    /** The same for many keys, which share some of the work. */
    public IntUnaryOperator rowStarts(Matrix matrix) {
        Pages pages = heads.cache().pages();
        int start = matrix.start(pages == null ? batch : 0, heads.counts().keyHeadOf(head));
        return pages == null
                ? key -> start + clamp(key, matrix.rows()) * matrix.rowStride()
                : key -> start
                        + pages.holding(batch, key) * matrix.outerStride()
                        + pages.size().remainder(key) * matrix.rowStride();
    }
}
