package dev.sugarcube.kernels.attention.backward;

import dev.sugarcube.Atomics;
import dev.sugarcube.Comptime;
import dev.sugarcube.DeviceInfo;
import dev.sugarcube.FloatArray;
import dev.sugarcube.Grid;
import dev.sugarcube.IntArray;
import dev.sugarcube.Launcher;
import dev.sugarcube.Subgroup;
import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.attention.heads.Heads;
import dev.sugarcube.kernels.attention.heads.Scores;
import dev.sugarcube.kernels.attention.heads.Sight;
import dev.sugarcube.kernels.attention.heads.WideFloat;
import dev.sugarcube.kernels.attention.heads.WideRow;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.product.Matrix;
import dev.sugarcube.kernels.types.ElementType;
import java.util.Objects;

/**
 * Two numbers for each query, which all its scores' gradients need: its log-sum-exp, and the product of its output and that
 * output's gradient. The first is a NaN where only the fallback can be trusted. A tile may read past a head's last.
 *
 * @param isRepairNeeded one int, which a kernel sets if it may have stored an infinity or a NaN
 */
public record QueryTerms(int pitch, FloatArray logSumExps, FloatArray products, IntArray isRepairNeeded) {
    /** No tile has more queries. */
    static final int TILE = 128;

    /** From here on a log-sum-exp is rounded too coarsely to give the weights back. */
    private static final float COARSE = 0x1p16f;

    /** A log-sum-exp that gives each key a weight of zero. */
    private static final float SILENT = 0x1p70f;

    private static final int RUN = 8;

    /** So many items share a long row on a GPU. */
    private static final int TEAM = 8;

    static QueryTerms of(Launcher on, Scratch scratch, Gradients gradients) {
        Heads heads = gradients.heads();
        int pitch = Math.ceilDiv(heads.queries().rows(), 2) * 2;
        long length = (long) heads.count() * pitch + TILE;
        QueryTerms terms = new QueryTerms(pitch, scratch.floats(length), scratch.floats(length), scratch.ints(1));
        @Comptime
        boolean isWide = heads.out().hasRunsOf(RUN) && gradients.ofOut().hasRunsOf(RUN);
        DeviceInfo info = on.device().info();
        @Comptime
        int team = !info.runsInJvm() && heads.out().columns() >= RUN * TEAM && length * TEAM < Integer.MAX_VALUE - TILE
                ? Math.min(TEAM, info.subgroupSize())
                : 1;
        if (team == 1) {
            on.forEach((int) length, place -> terms.keep(heads, place, terms.sum(gradients, place, 0, 1, isWide)));
            return terms;
        }
        on.launch(Grid.covering((int) length * team, TILE), item -> {
            Subgroup subgroup = item.subgroup();
            int place = item.globalIndex() / team;
            Sum sum = terms.sum(gradients, place, item.localIndex() % team, team, isWide);
            for (@Unroll int distance = 1; distance < team; distance *= 2) {
                sum = sum.plus(subgroup, subgroup.lane() ^ distance);
            }
            if (item.globalIndex() % team == 0 && place < terms.products.length()) {
                terms.keep(heads, place, sum);
            }
        });
        return terms;
    }

    /** @param bits are zero if the output's gradient is */
    private record Sum(float product, int bits) {
        Sum plus(Subgroup subgroup, int lane) {
            return new Sum(product + subgroup.shuffle(product, lane), bits | subgroup.shuffle(bits, lane));
        }
    }

    private Sight sightAt(Heads heads, int place) {
        return heads.sight(Sight.clamp(place / pitch, heads.count()));
    }

    private Sum sum(Gradients gradients, int place, int member, int team, boolean isWide) {
        Sight sight = sightAt(gradients.heads(), place);
        Matrix out = gradients.heads().out();
        int outStart = sight.queryStart(out, place % pitch);
        int changeStart = sight.queryStart(gradients.ofOut(), place % pitch);
        int run = isWide ? RUN : 1;
        float product = 0;
        int bits = 0;
        for (int number = member; number < out.columns() / run; number += team) {
            for (@Unroll int i = 0; i < run; i++) {
                float change = load(gradients.ofOut(), changeStart, number, i, isWide);
                product += change * load(out, outStart, number, i, isWide);
                bits |= WideFloat.magnitudeBits(change);
            }
        }
        return new Sum(product, bits);
    }

    private void keep(Heads heads, int place, Sum sum) {
        Sight sight = sightAt(heads, place);
        float given = WideRow.ofQuery(sight, Objects.requireNonNull(heads.logSumExp()), place % pitch)
                .load(0);
        boolean isFine = Math.abs(given) < COARSE;
        boolean isSilent = sum.bits == 0 || given == Float.NEGATIVE_INFINITY;
        logSumExps.set(
                place, !Float.isFinite(sum.product) ? Float.NaN : isFine ? given : isSilent ? SILENT : Float.NaN);
        products.set(place, sum.product);
        if (place == 0) {
            isRepairNeeded.set(0, 0);
        }
    }

    private static float load(Matrix matrix, int start, int run, int lane, boolean isWide) {
        return ElementType.floats().load(matrix.array(), start + run * (isWide ? RUN : matrix.columnStride()) + lane);
    }

    /** Where a head's numbers start. */
    int start(Sight sight) {
        Heads heads = sight.heads();
        return Sight.clamp(sight.batch() * heads.heads() + sight.head(), heads.count()) * pitch;
    }

    /** Takes the sum of the squares of what an item has stored. */
    void report(float squares) {
        if (!Scores.isInRange(squares)) {
            Atomics.or(isRepairNeeded, 0, 1);
        }
    }
}
