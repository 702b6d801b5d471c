package dev.sugarcube.kernels.attention.backward;

import dev.sugarcube.Accumulator;
import dev.sugarcube.Comptime;
import dev.sugarcube.DeviceFeature;
import dev.sugarcube.DeviceInfo;
import dev.sugarcube.Grid;
import dev.sugarcube.HalfArray;
import dev.sugarcube.Item;
import dev.sugarcube.Launcher;
import dev.sugarcube.RowValues;
import dev.sugarcube.Tile;
import dev.sugarcube.TilePipeline;
import dev.sugarcube.TilePosition;
import dev.sugarcube.kernels.attention.heads.Heads;
import dev.sugarcube.kernels.attention.heads.MatrixUnits;
import dev.sugarcube.kernels.attention.heads.Scores;
import dev.sugarcube.kernels.attention.heads.Sight;
import dev.sugarcube.kernels.attention.heads.TileMap;
import dev.sugarcube.kernels.attention.heads.Walk;
import dev.sugarcube.kernels.common.Divisor;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.product.Matrix;
import dev.sugarcube.kernels.product.TileOperand;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The gradients on the matrix units. A group keeps a tile of its own positions in shared memory, and takes it through the
 * others. The scores are computed once for the queries and once for the keys, so no sum needs atomics.
 *
 * @param own a tile's own positions, for each of which the group has two items
 * @param presets whether a product starts from the query's term, whose load then runs beside the products before it
 */
public record TensorCoreGradients(
        @Comptime int own,
        @Comptime int other,
        @Comptime int stages,
        @Comptime boolean presets) {
    /** The best first. Only asynchronous copies gain from several stages. */
    public static final List<TensorCoreGradients> SIZES = List.of(
            new TensorCoreGradients(128, 128, 2, true),
            new TensorCoreGradients(128, 64, 4, true),
            new TensorCoreGradients(64, 64, 2, true),
            new TensorCoreGradients(64, 32, 2, true),
            new TensorCoreGradients(128, 32, 1, false),
            new TensorCoreGradients(64, 32, 1, false),
            new TensorCoreGradients(64, 16, 1, false),
            new TensorCoreGradients(16, 16, 1, false));

    private static final int SMALL_SIDE = 64;
    private static final int MAX_WORDS_PER_ITEM = 192;

    /** The factors of a product, each with a row for each position. */
    private record Pair(
            TileOperand own, TileOperand other, @Comptime int features) {}

    /** @param values is there if the keys' groups compute the values' gradient too */
    private record Work(
            Side side,
            TileMap map,
            Pair scores,
            Pair changes,
            TileOperand target,
            @Nullable TileOperand values,
            Divisor members,
            Divisor sharing) {}

    /** Tells whether the units can do the work. */
    static boolean run(Launcher on, Gradients.Sides sides) {
        DeviceInfo info = on.device().info();
        Heads heads = sides.queries().heads();
        boolean suits = MatrixUnits.take(info, heads)
                && heads.values().columns() > 0
                && sides.queries().ownChange().array().getClass()
                        == heads.keys().array().getClass();
        int keyFeatures = MatrixUnits.features(heads.keys());
        int valueFeatures = MatrixUnits.features(heads.values());
        Optional<TensorCoreGradients> forOne = largest(info, heads, Math.max(keyFeatures, valueFeatures));
        if (!suits || forOne.isEmpty()) {
            return false;
        }
        forOne.get().launch(on, sides.queries(), null);
        Optional<TensorCoreGradients> forTwo = largest(info, heads, keyFeatures + valueFeatures);
        if (forTwo.isPresent()) {
            forTwo.get().launch(on, sides.keys(), sides.values());
        } else {
            forOne.get().launch(on, sides.keys(), null);
            forOne.get().launch(on, sides.values(), null);
        }
        return true;
    }

    /** For groups that sum so many features. */
    private static Optional<TensorCoreGradients> largest(DeviceInfo info, Heads heads, int features) {
        int shortest = Math.min(heads.queries().rows(), heads.capacity());
        return SIZES.stream()
                .filter(size -> size.own <= SMALL_SIDE || shortest > SMALL_SIDE)
                .filter(size -> size.fits(info, heads, features))
                .findFirst();
    }

    private boolean fits(DeviceInfo info, Heads heads, int features) {
        int keyFeatures = MatrixUnits.features(heads.keys());
        int valueFeatures = MatrixUnits.features(heads.values());
        boolean isAsync = info.has(DeviceFeature.ASYNC_TILE_COPIES);
        IntUnaryOperator bytes = rows ->
                TileOperand.sharedBytes(info, rows, keyFeatures) + TileOperand.sharedBytes(info, rows, valueFeatures);
        int lefts = MatrixUnits.leftFactorBytes(info, own, keyFeatures, other)
                + MatrixUnits.leftFactorBytes(info, own, valueFeatures, other);
        int rowWords = features
                + (heads.rules().hasSlopes() ? 3 : 2) * other
                + (MatrixUnits.holdTiles(info) ? (keyFeatures + valueFeatures) / 2 : 0);
        long groups =
                (long) heads.count() * Math.ceilDiv(Math.max(heads.queries().rows(), heads.capacity()), own);
        return (isAsync || stages == 1)
                && rowWords <= 2 * MAX_WORDS_PER_ITEM
                && TileOperand.fits(info, 2 * own, lefts + stages * bytes.applyAsInt(other))
                && groups * 2 * own <= Integer.MAX_VALUE;
    }

    /** For one side, or for those of the keys and the values together. */
    public void launch(Launcher on, Side side, @Nullable Side values) {
        Heads heads = side.heads();
        try (Scratch scratch = new Scratch(on)) {
            Work work = new Work(
                    side,
                    TileMap.of(on, scratch, heads, side.tiles(own, other)),
                    pair(on, scratch, side, side.ownScoring(), side.otherScoring()),
                    pair(on, scratch, side, side.ownChange(), side.otherChange()),
                    targetOf(side),
                    values == null ? null : targetOf(values),
                    Divisor.of(side.members()),
                    Divisor.of(heads.sharing()));
            Divisor tiles = Divisor.of(Math.ceilDiv(side.target().rows(), own));
            on.fastMath().launch(Grid.of(tiles.value() * side.owners(), 2 * own), item -> {
                Heads.Turn turn = side.turn(item.groupIndex(), tiles);
                compute(item, work, side.sight(turn.head(), 0), turn.tile());
            });
        }
    }

    private static Pair pair(Launcher on, Scratch scratch, Side side, Matrix own, Matrix other) {
        int batches = side.heads().batches();
        return new Pair(
                MatrixUnits.operand(on, scratch, own, batches, side.ownHeads()),
                MatrixUnits.operand(on, scratch, other, batches, side.otherHeads()),
                MatrixUnits.features(own));
    }

    private static TileOperand targetOf(Side side) {
        return TileOperand.of(side.target(), side.heads().batches(), side.ownHeads(), false);
    }

    /** The heads that share a tile of keys take turns at each tile of queries. */
    private void compute(Item item, Work work, Sight leading, int tile) {
        Side side = work.side;
        Walk walk = work.map.walk(leading, tile);
        int steps = walk.steps() * side.members();
        int shared = work.sharing.quotient(leading.head());
        Function<TileOperand, TilePosition> ownIn = operand ->
                TilePosition.of(operand.matrixAt(leading.batch(), side.isByKeys() ? shared : leading.head()), tile, 0);
        Function<Pair, TilePipeline> pipeline =
                pair -> TilePipeline.of(item, pair.other.tiles(), other, pair.features, stages, steps, step -> {
                    int head = side.isByKeys() ? leading.head() + work.members.remainder(step) : shared;
                    return TilePosition.of(
                            pair.other.matrixAt(leading.batch(), head), walk.tile(turnOf(work, step)), 0);
                });
        Function<Pair, Tile> load =
                pair -> Tile.load(item, pair.own.tiles(), own, pair.features, ownIn.apply(pair.own));
        TilePipeline scoringTiles = pipeline.apply(work.scores);
        TilePipeline changeTiles = pipeline.apply(work.changes);
        Tile scoring = load.apply(work.scores);
        Tile change = side.isOfValues() ? scoring : load.apply(work.changes);
        Accumulator weights = Accumulator.zeros(item, own, other);
        Accumulator changes = side.isOfValues() ? weights : Accumulator.zeros(item, own, other);
        Accumulator slopes =
                side.isOfValues() || !side.heads().rules().hasSlopes() ? null : Accumulator.zeros(item, own, other);
        Accumulator sums =
                Accumulator.zeros(item, own, side.isOfValues() ? work.changes.features : work.scores.features);
        Accumulator ofValues = side.isOfValues()
                ? sums
                : work.values == null ? null : Accumulator.zeros(item, own, work.changes.features);
        RowValues magnitudes = sums.rowValues(0);
        for (int step = 0; step < steps; step++) {
            Sight sight = side.isByKeys() ? leading.ofHead(leading.head() + work.members.remainder(step)) : leading;
            int turn = turnOf(work, step);
            TileFactors factors =
                    new TileFactors(side, sight, own, other, tile, walk.tile(turn), walk.isMasked(turn), presets);
            factors.startScores(weights);
            if (!side.isOfValues()) {
                factors.startChanges(changes);
            }
            Tile scored = scoringTiles.next();
            factors.score(weights, scoring, scored.transposed());
            Tile changed = changeTiles.next();
            if (!side.isOfValues()) {
                factors.change(changes, change, changed.transposed());
            }
            // A product of halves cannot overflow.
            if (!(side.heads().keys().array() instanceof HalfArray)) {
                magnitudes = magnitudes.zip(weights.reduceRows(Scores::magnitudes), Scores::magnitudes);
            }
            if (slopes != null) {
                factors.findSlopes(slopes, weights);
            }
            factors.weigh(weights);
            if (ofValues != null) {
                ofValues.multiplyAdd(weights, changed);
            }
            if (!side.isOfValues()) {
                factors.finishChanges(changes, weights, slopes);
                sums.multiplyAdd(changes, scored);
            }
        }
        store(side, sums, magnitudes, side.scale(), work.target, ownIn);
        if (work.values != null && ofValues != null) {
            store(side, ofValues, magnitudes, 1, work.values, ownIn);
        }
    }

    private static int turnOf(Work work, int step) {
        return work.side.isByKeys() ? work.members.quotient(step) : step;
    }

    private static void store(
            Side side,
            Accumulator sums,
            RowValues magnitudes,
            float scale,
            TileOperand target,
            Function<TileOperand, TilePosition> ownIn) {
        sums.update(
                magnitudes.map(sum -> Scores.nanUnless(Scores.isInRange(sum), scale)), (sum, factor) -> sum * factor);
        sums.store(target.tiles(), ownIn.apply(target));
        float[] squares = new float[1];
        sums.forEach((_, _, value) -> squares[0] += value * value);
        side.terms().report(squares[0]);
    }
}
