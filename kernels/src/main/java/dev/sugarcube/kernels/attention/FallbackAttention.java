package dev.sugarcube.kernels.attention;

import dev.sugarcube.Reduction;
import dev.sugarcube.Subgroup;
import dev.sugarcube.kernels.attention.heads.Heads;
import dev.sugarcube.kernels.attention.heads.Scores;
import dev.sugarcube.kernels.attention.heads.Sight;
import dev.sugarcube.kernels.attention.heads.WideFloat;
import dev.sugarcube.kernels.attention.heads.WideRow;

/**
 * Attention for any numbers, as doubles would compute it but with a float's precision. It is slow, so it computes only
 * what the other kernels have left infinite or NaN, which they do wherever their result could be wrong.
 *
 * @param head among all
 */
record FallbackAttention(Sight sight, Subgroup subgroup, int head, int query) {
    /**
     * Each lane that wants to stores one column of the query's output, and with the first column the log-sum-exp. The whole
     * subgroup calls this. The lanes score a key each, and then pass their weights round.
     */
    void replace(int column, boolean isWanted) {
        Heads heads = sight.heads();
        boolean needsTotal = heads.logSumExp() != null && column == 0;
        WideFloat highest = WideFloat.unreached();
        WideFloat sum = WideFloat.of(0);
        float total = 0;
        // The logarithm of the least weight of an infinity, which makes a NaN if later scores bring it down to zero.
        float faintest = 0;
        boolean seesAny = false;
        int end = sight.end(query);
        for (int done = sight.first(query);
                done < end && subgroup.any(isWanted && (!sum.isNaN() || (needsTotal && WideFloat.isFinite(total))));
                done += Math.min(subgroup.size(), end - done)) {
            boolean isVisible = sight.sees(query, done, subgroup.lane());
            int visible = subgroup.ballot(isVisible);
            if (visible == 0) {
                continue;
            }
            seesAny = true;
            int key = done + (isVisible ? subgroup.lane() : Integer.numberOfTrailingZeros(visible));
            WideFloat score = sight.changed(WideRow.score(sight, query, key), query, key);
            WideFloat before = highest;
            highest = highest.max(score.highestOf(subgroup));
            float fall = before.minus(highest).toFloat();
            float gap = score.minus(highest).toFloat();
            WideFloat shrink = WideFloat.exp(fall);
            WideFloat weight = WideFloat.exp(gap);
            faintest = sum.isFinite() ? 0 : faintest + fall;
            sum = sum.times(shrink);
            total = total * shrink.toFloat() + subgroup.reduce(Reduction.SUM, isVisible ? weight.toFloat() : 0);
            WideFloat part = WideFloat.of(0);
            for (int rest = visible; rest != 0; rest &= rest - 1) {
                int lane = Integer.numberOfTrailingZeros(rest);
                WideFloat value =
                        WideRow.ofKey(sight, heads.values(), done + lane).get(column);
                part = part.plus(weight.shuffle(subgroup, lane).times(value));
                float logarithm = subgroup.shuffle(gap, lane);
                faintest = value.isFinite() ? faintest : Math.min(faintest, logarithm);
            }
            sum = sum.plus(part);
        }
        float average = sum.times(WideFloat.of(1 / total)).toFloat();
        if (isWanted) {
            heads.store(
                    head,
                    query,
                    column,
                    seesAny ? Scores.nanUnless(faintest >= WideFloat.LEAST_LOGARITHM, average) : 0);
            if (needsTotal) {
                heads.storeLogSumExp(head, query, Scores.logSumExp(total, highest.toFloat()));
            }
        }
    }
}
