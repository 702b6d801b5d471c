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
        int left = sight.startOfWhole(walk.tile(step), keys);
        if (!sight.spans(firstQuery, lastQuery, firstKey, keys)) {
            products.update((row, column, product) -> sights.apply(row).sees(queries.applyAsInt(row), firstKey, column)
                    ? visible(product, row, Sight.clamp(firstKey + column, heads.capacity()))
                    : Scores.HIDDEN);
        } else if (walk.isMasked(step)) {
            products.update((row, column, product) -> sights.apply(row).passesAt(queries.applyAsInt(row), left + column)
                    ? visible(product, row, left + column)
                    : Scores.HIDDEN);
        } else if (heads.rules().changesScores()) {
            products.update((row, column, product) -> changed(product, row, left + column));
        }
    }

    private float visible(float product, int row, int key) {
        return lifts ? Scores.lifted(changed(product, row, key)) : changed(product, row, key);
    }

    private float changed(float product, int row, int key) {
        Heads heads = sight.heads();
        return heads.rules().changesScores()
                ? sights.apply(row).changedAt(product * heads.scale(), queries.applyAsInt(row), key)
                : product;
    }
}
