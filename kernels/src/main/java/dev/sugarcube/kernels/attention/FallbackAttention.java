package dev.sugarcube.kernels.attention;

import dev.sugarcube.FloatArray;
import dev.sugarcube.Grid;
import dev.sugarcube.Item;
import dev.sugarcube.Launcher;
import dev.sugarcube.Reduction;
import dev.sugarcube.Subgroup;
import dev.sugarcube.kernels.common.GroupSizes;
import dev.sugarcube.kernels.product.Matrix;
import dev.sugarcube.kernels.types.ElementType;
import org.jspecify.annotations.Nullable;

/**
 * Attention for any numbers, as doubles would compute it but with a float's precision. It is slow, so it computes only
 * what the other kernels have left infinite or NaN, which they do wherever their result could be wrong.
 */
record FallbackAttention(Heads heads, Subgroup subgroup, int head, int query, int visible) {
    /** That of the largest half. Below it, an output of any type is finite. */
    private static final float SUSPECT_SQUARE = 65_504f * 65_504f;

    private static final int BUSY_SUBGROUPS = 8192;

    /** No score of finite numbers is as low as minus two to this power. */
    private static final int UNREACHED_EXPONENT = 1000;

    /**
     * Computes again the outputs that are not finite.
     *
     * @param squares the sum of the squares of each line of the output, which spares reading it; null if not known
     */
    static void repair(Launcher on, Heads heads, @Nullable FloatArray squares) {
        int lines = heads.count() * heads.queries().rows();
        int lanes = on.device().info().subgroupSize();
        int subgroups = Math.max(Math.min(lines, BUSY_SUBGROUPS), Math.ceilDiv(lines, lanes));
        // Unlike the launch before it, this one overwrites only some of the output.
        on.unchecked()
                .overwriting()
                .launch(
                        Grid.covering(subgroups * lanes, GroupSizes.usual(on)),
                        item -> repair(item, heads, squares, subgroups));
    }

    /** Neighbouring lines tend to fail together, so they go to different subgroups. */
    private static void repair(Item item, Heads heads, @Nullable FloatArray squares, int subgroups) {
        Subgroup subgroup = item.subgroup();
        int queries = heads.queries().rows();
        int first = item.groupIndex() * subgroup.count() + subgroup.index();
        int own = first + subgroup.lane() * subgroups;
        boolean isSuspect = first < subgroups
                && own < heads.count() * queries
                && (squares == null
                        || WideFloat.magnitudeBits(squares.get(own)) >= WideFloat.magnitudeBits(SUSPECT_SQUARE));
        for (int lanes = subgroup.ballot(isSuspect); lanes != 0; lanes &= lanes - 1) {
            int line = first + Integer.numberOfTrailingZeros(lanes) * subgroups;
            new FallbackAttention(heads, subgroup, line / queries, line % queries, heads.visibleTo(line % queries))
                    .repairLine();
        }
    }

    private void repairLine() {
        int columns = heads.out().columns();
        for (int left = 0; left < columns; left += subgroup.size()) {
            int column = left + subgroup.lane();
            replace(column, column < columns && !Float.isFinite(heads.load(head, query, column)));
        }
    }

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
