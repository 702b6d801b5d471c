package dev.sugarcube.kernels.attention;

import dev.sugarcube.Reduction;
import dev.sugarcube.Subgroup;
import dev.sugarcube.kernels.product.Matrix;
import dev.sugarcube.kernels.types.ElementType;

/**
 * Attention for any numbers, as doubles would compute it but with a float's precision. It is slow, so it computes only
 * what the other kernels have left infinite or NaN, which they do wherever their result could be wrong.
 */
record FallbackAttention(Heads heads, Subgroup subgroup, int head, int query, int visible) {
    /** No score of finite numbers is as low as minus two to this power. */
    private static final int UNREACHED_EXPONENT = 1000;

    /** Each lane that wants to stores one column of the query's output. The whole subgroup calls this. */
    void replace(int column, boolean isWanted) {
        float value = attend(column, isWanted);
        if (isWanted) {
            heads.store(head, query, column, value);
        }
    }

    /** The lanes score a key each, and then pass their weights round. */
    private float attend(int column, boolean isWanted) {
        WideFloat highest = WideFloat.of(-1, UNREACHED_EXPONENT);
        WideFloat sum = WideFloat.of(0);
        float total = 0;
        // The logarithm of the least weight of an infinity, which makes a NaN if later scores bring it down to zero.
        float faintest = 0;
        for (int done = 0; done < visible && subgroup.any(isWanted && !sum.isNaN()); ) {
            int count = Math.min(subgroup.size(), visible - done);
            WideFloat score = score(done + Math.min(subgroup.lane(), count - 1));
            WideFloat before = highest;
            highest = highest.max(highestOfLanes(score));
            float fall = before.minus(highest).toFloat();
            float gap = score.minus(highest).toFloat();
            WideFloat shrink = WideFloat.exp(fall);
            WideFloat weight = WideFloat.exp(gap);
            faintest = sum.isFinite() ? 0 : faintest + fall;
            sum = sum.times(shrink);
            total = total * shrink.toFloat()
                    + subgroup.reduce(Reduction.SUM, subgroup.lane() < count ? weight.toFloat() : 0);
            WideFloat part = WideFloat.of(0);
            for (int lane = 0; lane < count; lane++) {
                WideFloat value = WideFloat.of(shared(heads.values(), done + lane, column));
                part = part.plus(weight.shuffle(subgroup, lane).times(value));
                float logarithm = subgroup.shuffle(gap, lane);
                faintest = value.isFinite() ? faintest : Math.min(faintest, logarithm);
            }
            sum = sum.plus(part);
            done += count;
        }
        float average = sum.times(WideFloat.of(1 / total)).toFloat();
        return visible <= 0 ? 0 : Scores.nanUnless(faintest >= WideFloat.LEAST_LOGARITHM, average);
    }

    private WideFloat highestOfLanes(WideFloat score) {
        WideFloat highest = score;
        for (int distance = 1; distance < subgroup.size(); distance *= 2) {
            highest = highest.max(highest.shuffle(subgroup, subgroup.lane() ^ distance));
        }
        // A NaN is in no order, so lanes could disagree.
        return highest.shuffle(subgroup, 0);
    }

    private WideFloat score(int key) {
        Matrix queries = heads.queries();
        WideFloat sum = WideFloat.of(0);
        for (int feature = 0; feature < queries.columns(); feature++) {
            WideFloat asked = WideFloat.of(load(queries, heads.start(queries, head), query, feature));
            sum = sum.plus(asked.times(WideFloat.of(shared(heads.keys(), key, feature))));
        }
        return sum.times(WideFloat.of(heads.scale()));
    }

    private float shared(Matrix matrix, int row, int column) {
        return load(matrix, heads.sharedStart(matrix, head), row, column);
    }

    /** The clamps prove the index, and give idle lanes one. */
    private static float load(Matrix matrix, int start, int row, int column) {
        return ElementType.floats()
                .load(
                        matrix.array(),
                        start
                                + Math.max(Math.min(row, matrix.rows() - 1), 0) * matrix.rowStride()
                                + Math.max(Math.min(column, matrix.columns() - 1), 0) * matrix.columnStride());
    }
}
