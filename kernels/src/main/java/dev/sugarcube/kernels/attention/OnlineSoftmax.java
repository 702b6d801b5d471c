package dev.sugarcube.kernels.attention;

import dev.sugarcube.Accumulator;
import dev.sugarcube.FloatMath;
import dev.sugarcube.RowValues;
import dev.sugarcube.kernels.attention.heads.Scores;

/** For each query of a tile, about its greatest score so far, and its weights' total and its weighted sums relative to that. */
final class OnlineSoftmax {
    private static final float LOG2_E = (float) (1 / Math.log(2));

    /** Up to this magnitude, a rounded exponent changes all of a query's weights by less than a factor of two. */
    private static final float MAX_ROUNDED = 0x1p23f;

    /** A greatest score is replaced only once a weight would pass two to this power, so the sums seldom need scaling. */
    private static final float SLACK = 8;

    final Accumulator out;
    RowValues greatest;
    RowValues total;

    /** What {@link TileScores#watch} gives, or else a number that is out of range if the weights cannot be trusted. */
    RowValues least;

    /** The factors by which the last survey has changed the weights before it. */
    private RowValues decay;

    private final TileScores scoring;

    /** As a power of two, a weight takes one product less. */
    private final float scale;

    OnlineSoftmax(TileScores scoring, Accumulator out) {
        this.scoring = scoring;
        this.out = out;
        this.scale = scoring.scale() * LOG2_E;
        this.greatest = out.rowValues(Scores.LEAST);
        this.total = out.rowValues(0);
        this.least = out.rowValues(0);
        this.decay = out.rowValues(1);
    }

    /** Masks a step's products, and finds the greatest scores. */
    void survey(Accumulator scores, int step) {
        least = scoring.watch(scores, least);
        scoring.apply(scores, step);
        RowValues greater = greatest.zip(
                scores.reduceRows(Math::max), (before, now) -> (now - before) * scale > SLACK ? now : before);
        decay = greatest.zip(
                greater,
                (before, now) -> FloatMath.pow(
                        2, roundsExponents() ? exponent(before) - exponent(now) : (before - now) * scale));
        greatest = greater;
    }

    /** Brings the sums in line with the scores that were surveyed last. */
    void shrink() {
        out.scaleRows(decay);
    }

    /** Turns those scores into weights. */
    void weigh(Accumulator scores) {
        if (roundsExponents()) {
            scores.update(
                    greatest.map(this::exponent), (score, most) -> FloatMath.pow(2, Math.fma(score, scale, -most)));
        } else {
            scores.update(greatest, (score, most) -> FloatMath.pow(2, (score - most) * scale));
        }
        total = total.zip(decay, (sum, factor) -> sum * factor).zip(scores.reduceRows(Float::sum), Float::sum);
    }

    /** Follows the last step. */
    void finish() {
        if (roundsExponents()) {
            least = least.zip(
                    greatest,
                    (sofar, score) ->
                            score <= Scores.LEAST || Math.abs(score * scale) < MAX_ROUNDED ? sofar : Scores.LIMIT);
        }
    }

    /** That saves a subtraction for each weight. The users' lambdas often make huge scores, to hide keys. */
    private boolean roundsExponents() {
        return !scoring.sight().heads().rules().hasLambdas();
    }

    /** The weights and their decay must agree on this rounding, so it takes a form that fast math cannot fuse. */
    private float exponent(float score) {
        return Math.max(score * scale, -Float.MAX_VALUE);
    }
}
