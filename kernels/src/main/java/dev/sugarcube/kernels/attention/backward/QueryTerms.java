package dev.sugarcube.kernels.attention.backward;

import dev.sugarcube.Atomics;
import dev.sugarcube.Comptime;
import dev.sugarcube.FloatArray;
import dev.sugarcube.IntArray;
import dev.sugarcube.Launcher;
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
 * output's gradient. The first is a NaN where only the fallback can be trusted. Each head has room for whole tiles.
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

    static QueryTerms of(Launcher on, Scratch scratch, Gradients gradients) {
        Heads heads = gradients.heads();
        int pitch = Math.ceilDiv(heads.queries().rows(), TILE) * TILE;
        long length = (long) heads.count() * pitch;
        QueryTerms terms = new QueryTerms(pitch, scratch.floats(length), scratch.floats(length), scratch.ints(1));
        @Comptime
        boolean isWide = heads.out().hasRunsOf(RUN) && gradients.ofOut().hasRunsOf(RUN);
        on.forEach(terms.products.length(), place -> terms.find(gradients, place, isWide));
        return terms;
    }

    private void find(Gradients gradients, int place, boolean isWide) {
        Heads heads = gradients.heads();
        Sight sight = heads.sight(place / pitch);
        Matrix out = heads.out();
        int outStart = sight.queryStart(out, place % pitch);
        int changeStart = sight.queryStart(gradients.ofOut(), place % pitch);
        int run = isWide ? RUN : 1;
        float product = 0;
        int bits = 0;
        for (int number = 0; number < out.columns() / run; number++) {
            for (@Unroll int i = 0; i < run; i++) {
                float change = load(gradients.ofOut(), changeStart, number * run + i, isWide);
                product = Math.fma(change, load(out, outStart, number * run + i, isWide), product);
                bits |= WideFloat.magnitudeBits(change);
            }
        }
        float given = WideRow.ofQuery(sight, Objects.requireNonNull(heads.logSumExp()), place % pitch)
                .load(0);
        boolean isFine = Math.abs(given) < COARSE;
        boolean isSilent = bits == 0 || given == Float.NEGATIVE_INFINITY;
        logSumExps.set(place, !Float.isFinite(product) ? Float.NaN : isFine ? given : isSilent ? SILENT : Float.NaN);
        products.set(place, product);
        if (place == 0) {
            isRepairNeeded.set(0, 0);
        }
    }

    private static float load(Matrix matrix, int start, int column, boolean isWide) {
        return ElementType.floats().load(matrix.array(), start + (isWide ? column : column * matrix.columnStride()));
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
