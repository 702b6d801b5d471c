package dev.sugarcube.kernels.attention.backward;

import dev.sugarcube.Accumulator;
import dev.sugarcube.FloatArray;
import dev.sugarcube.FloatMath;
import dev.sugarcube.Tile;
import dev.sugarcube.kernels.attention.heads.Heads;
import dev.sugarcube.kernels.attention.heads.Sight;
import org.jspecify.annotations.Nullable;

/**
 * Turns the products of a tile of own positions and one of others into the weights and the gradients of the scores.
 *
 * @param isMasked whether the mask must be asked for each element
 * @param presets whether the products start from the queries' terms
 */
record TileFactors(
        Side side, Sight sight, int rows, int columns, int ownTile, int otherTile, boolean isMasked, boolean presets) {
    private static final float LOG2_E = (float) (1 / Math.log(2));

    private interface Element {
        float apply(int row, int column, float product, int query, int key);
    }

    /** A function must get the bare score. */
    private boolean presetsScores() {
        return presets && !side.heads().rules().changesScores();
    }

    private float term(FloatArray terms, int row, int column) {
        int size = side.query(rows, columns);
        int tile = Sight.clamp(side.query(ownTile, otherTile), (side.terms().pitch() - 1) / size + 1);
        return terms.get(side.terms().start(sight) + tile * size + side.query(Sight.clamp(row, rows), column));
    }

    void startScores(Accumulator scores) {
        if (presetsScores()) {
            float factor = -1 / side.heads().scale();
            scores.update((row, column, _) -> term(side.terms().logSumExps(), row, column) * factor);
        }
    }

    void startChanges(Accumulator changes) {
        if (presets) {
            changes.update((row, column, _) -> -term(side.terms().products(), row, column));
        }
    }

    void score(Accumulator scores, Tile own, Tile other) {
        multiply(scores, own, other, presetsScores());
    }

    void change(Accumulator changes, Tile own, Tile other) {
        multiply(changes, own, other, presets);
    }

    private static void multiply(Accumulator sums, Tile own, Tile other, boolean adds) {
        if (adds) {
            sums.multiplyAdd(own, other);
        } else {
            sums.multiply(own, other);
        }
    }

    void findSlopes(Accumulator slopes, Accumulator products) {
        slopes.zip(products, (_, product) -> product);
        updateVisible(
                slopes,
                (_, _, product, query, key) ->
                        sight.slope(product * side.heads().scale(), query, key));
    }

    void weigh(Accumulator products) {
        float scale = side.heads().scale();
        updateVisible(products, (row, column, product, query, key) -> {
            if (presetsScores()) {
                return FloatMath.pow(2, product * (scale * LOG2_E));
            }
            float origin = term(side.terms().logSumExps(), row, column);
            return side.heads().rules().changesScores()
                    ? FloatMath.exp(sight.changedAt(product * scale, query, key) - origin)
                    : FloatMath.pow(2, product * (scale * LOG2_E) - origin * LOG2_E);
        });
    }

    void finishChanges(Accumulator changes, Accumulator weights, @Nullable Accumulator slopes) {
        if (!presets) {
            changes.update((row, column, change) -> change - term(side.terms().products(), row, column));
        }
        changes.zip(weights, (change, weight) -> change * weight);
        if (slopes != null) {
            changes.zip(slopes, (change, slope) -> change * slope);
        }
    }

    /** The hidden elements become zeros. */
    private void updateVisible(Accumulator sums, Element element) {
        Heads heads = side.heads();
        int queries = side.query(rows, columns);
        int keys = side.key(rows, columns);
        int top = side.query(ownTile, otherTile) * queries;
        int firstKey = side.key(ownTile, otherTile) * keys;
        if (!isMasked
                && heads.queries().rows() - top >= queries
                && sight.spans(top, top + queries - 1, firstKey, keys)) {
            int left = sight.startOfWhole(side.key(ownTile, otherTile), keys);
            sums.update((row, column, product) ->
                    element.apply(row, column, product, top + side.query(row, column), left + side.key(row, column)));
            return;
        }
        sums.update((row, column, product) -> {
            int query = top + side.query(row, column);
            int key = side.key(row, column);
            return query < heads.queries().rows() && sight.sees(query, firstKey, key)
                    ? element.apply(row, column, product, query, Sight.clamp(firstKey + key, heads.capacity()))
                    : 0;
        });
    }
}
