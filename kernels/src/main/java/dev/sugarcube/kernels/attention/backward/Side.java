package dev.sugarcube.kernels.attention.backward;

import dev.sugarcube.Comptime;
import dev.sugarcube.FloatMath;
import dev.sugarcube.kernels.attention.heads.Heads;
import dev.sugarcube.kernels.attention.heads.Scores;
import dev.sugarcube.kernels.attention.heads.Sight;
import dev.sugarcube.kernels.attention.heads.TileMap;
import dev.sugarcube.kernels.attention.heads.WideFloat;
import dev.sugarcube.kernels.common.Divisor;
import dev.sugarcube.kernels.product.Matrix;

/**
 * One of the three gradients. Each of its rows, which belongs to a query or to a key, is a sum over the positions of the other
 * kind, of a factor times a row of {@link #mixed}. One group computes all of a sum, so it has one order.
 *
 * @param isByKeys whether the rows belong to keys
 * @param isOfValues whether the factors are the weights, and not the gradients of the scores
 */
public record Side(
        Gradients gradients,
        QueryTerms terms,
        @Comptime boolean isByKeys,
        @Comptime boolean isOfValues) {
    Heads heads() {
        return gradients.heads();
    }

    Matrix target() {
        return isOfValues ? gradients.ofValues() : isByKeys ? gradients.ofKeys() : gradients.ofQueries();
    }

    Matrix mixed() {
        return isOfValues ? otherChange() : otherScoring();
    }

    /** With {@link #otherScoring}, it gives the scores. */
    Matrix ownScoring() {
        return isByKeys ? heads().keys() : heads().queries();
    }

    Matrix otherScoring() {
        return isByKeys ? heads().queries() : heads().keys();
    }

    /** With {@link #otherChange}, it gives the gradients of the weights. */
    Matrix ownChange() {
        return isByKeys ? heads().values() : gradients.ofOut();
    }

    Matrix otherChange() {
        return isByKeys ? gradients.ofOut() : heads().values();
    }

    /** Of the target, in a batch. */
    int ownHeads() {
        return isByKeys ? heads().keyHeads() : heads().heads();
    }

    int otherHeads() {
        return isByKeys ? heads().heads() : heads().keyHeads();
    }

    /** Those of all batches. */
    int owners() {
        return heads().batches() * ownHeads();
    }

    /** How many heads of the queries add to one of the target's. */
    int members() {
        return isByKeys ? heads().sharing() : 1;
    }

    Sight sight(int owner, int member) {
        return heads().sight(
                        owner / ownHeads(), Math.min(owner % ownHeads() * members() + member, heads().heads() - 1));
    }

    int ownStart(Sight sight, Matrix matrix, int row) {
        return isByKeys ? sight.rowStart(matrix, row) : sight.queryStart(matrix, row);
    }

    int otherStart(Sight sight, Matrix matrix, int row) {
        return isByKeys ? sight.queryStart(matrix, row) : sight.rowStart(matrix, row);
    }

    int query(int own, int other) {
        return isByKeys ? other : own;
    }

    int key(int own, int other) {
        return isByKeys ? own : other;
    }

    /** Either position may lie past the end. */
    boolean sees(Sight sight, int own, int other) {
        return query(own, other) < heads().queries().rows() && sight.sees(query(own, other), key(own, other));
    }

    TileMap.Tiles tiles(int own, int other) {
        return isByKeys ? TileMap.Tiles.byKeys(other, own) : TileMap.Tiles.byQueries(own, other);
    }

    /** The tiles that meet most go first. */
    Heads.Turn turn(int group, Divisor tiles) {
        Heads.Turn turn = heads().turn(group, tiles, owners());
        return isByKeys
                ? new Heads.Turn(turn.head(), Sight.clamp(tiles.value() - 1 - turn.tile(), tiles.value()))
                : turn;
    }

    /** What each sum is multiplied by at the end. */
    float scale() {
        return isOfValues ? 1 : heads().scale();
    }

    /**
     * The factor of a visible pair, which is a NaN if its product may have overflowed.
     *
     * @param product that of the query and the key
     * @param change the gradient of the weight
     */
    float factor(Sight sight, int own, int other, float product, float change) {
        int query = query(own, other);
        int place = terms.start(sight) + Sight.clamp(query, terms.pitch());
        float score = product * heads().scale();
        float changed = Scores.lifted(sight.changed(score, query, key(own, other)));
        float weight = FloatMath.exp(changed - terms.logSumExps().get(place));
        return Scores.nanUnless(
                Scores.isInRange(score),
                isOfValues
                        ? weight
                        : weight * (change - terms.products().get(place)) * sight.slope(score, query, key(own, other)));
    }

    /**
     * An element of {@link #mixed} for the sums, which a factor of zero would not hide if it were not finite. Whoever sees such a one
     * has a factor of NaN.
     */
    static float tamed(float element) {
        return WideFloat.isFinite(element) ? element : 0;
    }
}
