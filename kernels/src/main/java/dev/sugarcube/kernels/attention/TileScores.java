package dev.sugarcube.kernels.attention;

import dev.sugarcube.Accumulator;
import dev.sugarcube.HalfArray;
import dev.sugarcube.RowValues;
import dev.sugarcube.kernels.attention.heads.Heads;
import dev.sugarcube.kernels.attention.heads.Scores;
import dev.sugarcube.kernels.attention.heads.Sight;
import dev.sugarcube.kernels.attention.heads.Walk;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;

/**
 * What happens to the products of a tile of queries between the matrix units and the softmax.
 *
 * @param firstQuery the earliest of the rows' queries
 * @param queries gives a row's query, which exists
 * @param sights gives that of a row's head
 * @param lifts whether no visible score of a masked tile may have a weight of zero while it is the greatest
 */
record TileScores(
        Sight sight,
        Walk walk,
        int firstQuery,
        int lastQuery,
        IntUnaryOperator queries,
        IntFunction<Sight> sights,
        boolean lifts) {
    /** The factor that the scores still lack after {@link #apply}. */
    float scale() {
        return sight.heads().rules().changesScores() ? 1 : sight.heads().scale();
    }

    /**
     * Adds a tile to a number for each row, which leaves the range if a product may have overflowed unnoticed: downwards, where
     * it would pass for a weight of zero, or in any way before a function that bounds it. A product of halves cannot overflow.
     */
    RowValues watch(Accumulator products, RowValues sofar) {
        Heads heads = sight.heads();
        if (heads.keys().array() instanceof HalfArray) {
            return sofar;
        }
        return heads.rules().changesScores()
                ? sofar.zip(products.reduceRows(Scores::magnitudes), Scores::magnitudes)
                : sofar.zip(products.reduceRows(Math::min), Math::min);
    }

    /** Masks a step's products, and applies the user's function. */
    void apply(Accumulator products, int step) {
        int keys = products.columns();
        int firstKey = walk.tile(step) * keys;
        Heads heads = sight.heads();
        if (walk.isMasked(step) || !sight.spans(firstQuery, lastQuery, firstKey, keys)) {
            products.update((row, column, product) -> {
                Sight own = sights.apply(row);
                int query = queries.applyAsInt(row);
                if (!own.sees(query, firstKey, column)) {
                    return Scores.HIDDEN;
                }
                float score = heads.rules().changesScores()
                        ? own.changed(product * heads.scale(), query, firstKey + column)
                        : product;
                return lifts ? Scores.lifted(score) : score;
            });
        } else if (heads.rules().changesScores()) {
            int left = Sight.clamp(firstKey, heads.capacity() - keys + 1);
            products.update((row, column, product) ->
                    sights.apply(row).changedAt(product * heads.scale(), queries.applyAsInt(row), left + column));
        }
    }
}
