package dev.sugarcube.kernels.attention;

import dev.sugarcube.Accumulator;
import dev.sugarcube.Comptime;
import dev.sugarcube.DeviceInfo;
import dev.sugarcube.FloatArray;
import dev.sugarcube.FloatMath;
import dev.sugarcube.Grid;
import dev.sugarcube.HalfArray;
import dev.sugarcube.Item;
import dev.sugarcube.Launcher;
import dev.sugarcube.RowValues;
import dev.sugarcube.Tile;
import dev.sugarcube.TilePipeline;
import dev.sugarcube.TilePosition;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.product.Matrix;
import dev.sugarcube.kernels.product.TileOperand;
import java.util.List;
import java.util.Optional;

/**
 * Flash attention on the matrix units. A group takes a tile of queries through the keys, and keeps for each query the greatest
 * score so far, and its weights' sum and its output relative to that.
 */
public record TensorCoreAttention(
        @Comptime int queries, @Comptime int keys, @Comptime int stages, int groupSize) {
    /** Fast math takes no infinities. This gets a weight of zero even against the least score. */
    private static final float HIDDEN = -4 * Scores.LIMIT;

    private static final float LEAST_SCORE = -2 * Scores.LIMIT;

    /** Features are rounded up to a multiple of this, so that few kernels serve all sizes. */
    private static final int FEATURE_STEP = 32;

    /** @param squares takes the sum of the squares of each line of the output */
    private record Operands(
            TileOperand queries,
            TileOperand keys,
            TileOperand values,
            TileOperand out,
            FloatArray squares,
            @Comptime int keyFeatures,
            @Comptime int valueFeatures) {}

    /** Beyond these, a scaled distance from {@link #HIDDEN} would be too small to hide a key, or infinite. */
    private static final float MIN_SCALE = 0x1p-60f;

    private static final float MAX_SCALE = 0x1p20f;
    private static final int MAX_FEATURES = 256;
    private static final int MAX_SUMS_PER_ITEM = 160;

    /** The best first. */
    public static final List<TensorCoreAttention> SIZES = List.of(
            new TensorCoreAttention(128, 128, 2, 256),
            new TensorCoreAttention(64, 64, 2, 128),
            new TensorCoreAttention(64, 32, 1, 128),
            new TensorCoreAttention(64, 16, 1, 128));

    /** Empty if the units cannot do the work. A cache's stale values would reach the output, through weights of zero. */
    public static Optional<TensorCoreAttention> forHeads(DeviceInfo info, Heads heads) {
        boolean suits = TileOperand.hasUnits(
                        info,
                        false,
                        heads.queries().array(),
                        heads.keys().array(),
                        heads.values().array())
                && heads.length() == null
                && heads.scale() >= MIN_SCALE
                && heads.scale() <= MAX_SCALE
                && heads.keys().columns() > 0
                && Math.max(heads.keys().columns(), heads.values().columns()) <= MAX_FEATURES;
        return SIZES.stream().filter(size -> suits && size.fits(info, heads)).findFirst();
    }

    private boolean fits(DeviceInfo info, Heads heads) {
        int keyFeatures = roundUp(heads.keys().columns());
        int valueFeatures = roundUp(heads.values().columns());
        int stage =
                TileOperand.sharedBytes(info, keys, keyFeatures) + TileOperand.sharedBytes(info, keys, valueFeatures);
        int bytes = stages * stage
                + TileOperand.sharedBytes(info, queries, keyFeatures)
                + TileOperand.sharedBytes(info, queries, keys);
        return TileOperand.fits(info, groupSize, bytes)
                && queries * (keys + valueFeatures) <= MAX_SUMS_PER_ITEM * groupSize
                && (long) Math.ceilDiv(heads.queries().rows(), queries) * heads.count() * groupSize
                        <= Integer.MAX_VALUE;
    }

    public void run(Launcher on, Heads heads) {
        int shared = heads.heads() / heads.sharing();
        try (Scratch scratch = new Scratch(on)) {
            FloatArray squares =
                    scratch.floats((long) heads.count() * heads.queries().rows());
            launch(
                    on,
                    heads,
                    squares,
                    TileOperand.aligned(on, scratch, heads.queries(), heads.batches(), heads.heads()),
                    TileOperand.aligned(on, scratch, heads.keys(), heads.batches(), shared),
                    TileOperand.aligned(on, scratch, heads.values(), heads.batches(), shared));
            FallbackAttention.repair(on, heads, squares);
        }
    }

    private static int roundUp(int features) {
        return Math.ceilDiv(features, FEATURE_STEP) * FEATURE_STEP;
    }

    /** The inputs may have more features or positions, of zeros, than the heads. */
    private void launch(
            Launcher on, Heads heads, FloatArray squares, Matrix allQueries, Matrix allKeys, Matrix allValues) {
        int shared = heads.heads() / heads.sharing();
        Operands operands = new Operands(
                TileOperand.of(allQueries, heads.batches(), heads.heads(), false),
                TileOperand.of(allKeys, heads.batches(), shared, false),
                TileOperand.of(allValues, heads.batches(), shared, false),
                TileOperand.of(heads.out(), heads.batches(), heads.heads(), false),
                squares,
                roundUp(heads.keys().columns()),
                roundUp(heads.values().columns()));
        int tiles = Math.ceilDiv(heads.queries().rows(), queries);
        on.fastMath().launch(Grid.of(tiles * heads.count(), groupSize), item -> {
            Heads.Turn turn = heads.turn(item.groupIndex(), tiles);
            attend(item, heads, operands, turn.head(), turn.tile());
        });
    }

    private void attend(Item item, Heads heads, Operands operands, int head, int tile) {
        int batch = head / heads.heads();
        int own = head % heads.heads();
        int keyMatrix = operands.keys().matrixAt(batch, own / heads.sharing());
        int valueMatrix = operands.values().matrixAt(batch, own / heads.sharing());
        int first = tile * queries;
        int seenByAny = Math.min(heads.visibleTo(first + queries - 1), heads.keyCount());
        int steps = seenByAny <= 0 ? 0 : (seenByAny - 1) / keys + 1;
        TilePipeline keyTiles = TilePipeline.of(
                item,
                operands.keys().tiles(),
                keys,
                operands.keyFeatures(),
                stages,
                steps,
                step -> TilePosition.of(keyMatrix, step, 0));
        TilePipeline valueTiles = TilePipeline.of(
                item,
                operands.values().tiles(),
                keys,
                operands.valueFeatures(),
                stages,
                steps,
                step -> TilePosition.of(valueMatrix, step, 0));
        Tile asking = Tile.load(
                item,
                operands.queries().tiles(),
                queries,
                operands.keyFeatures(),
                TilePosition.of(operands.queries().matrixAt(batch, own), tile, 0));

        Accumulator scores = Accumulator.zeros(item, queries, keys);
        Accumulator out = Accumulator.zeros(item, queries, operands.valueFeatures());
        RowValues greatest = out.rowValues(LEAST_SCORE);
        RowValues total = out.rowValues(0);
        RowValues least = out.rowValues(0);
        float scale = heads.scale();
        for (int step = 0; step < steps; step++) {
            scores.multiply(asking, keyTiles.next().transposed());
            // A sum that overflows downwards would pass for a weight of zero. One of halves cannot overflow.
            if (!(heads.keys().array() instanceof HalfArray)) {
                least = least.zip(scores.reduceRows(Math::min), Math::min);
            }
            int firstKey = step * keys;
            if (heads.visibleTo(first) - firstKey < keys) {
                scores.update((row, column, score) ->
                        column < Math.min(heads.visibleTo(first + row), heads.keyCount()) - firstKey ? score : HIDDEN);
            }
            RowValues greater = greatest.zip(scores.reduceRows(Math::max), Math::max);
            RowValues decay = greatest.zip(greater, (before, now) -> FloatMath.exp((before - now) * scale));
            scores.update(greater, (score, most) -> FloatMath.exp((score - most) * scale));
            total = total.zip(decay, (sum, factor) -> sum * factor).zip(scores.reduceRows(Float::sum), Float::sum);
            greatest = greater;
            out.update(decay, (sum, factor) -> sum * factor);
            out.multiplyAdd(scores, valueTiles.next());
        }
        RowValues shares = total.zip(greatest, Scores::shareOf)
                .zip(least, (share, score) -> Scores.nanUnless(Scores.isInRange(score), share));
        out.update(shares, (sum, share) -> sum * share);
        out.store(operands.out().tiles(), TilePosition.of(operands.out().matrixAt(batch, own), tile, 0));
        out.update((_, _, value) -> value * value);
        out.forEachRow(out.reduceRows(Float::sum), (row, sum) -> {
            int count = heads.queries().rows();
            if (row < count - first) {
                // The clamp changes nothing, but proves the index.
                FloatArray squares = operands.squares();
                squares.set(Math.max(Math.min(head * count + first + row, squares.length() - 1), 0), sum);
            }
        });
    }
}
