package dev.sugarcube.kernels.attention;

import dev.sugarcube.Accumulator;
import dev.sugarcube.Comptime;
import dev.sugarcube.DeviceFeature;
import dev.sugarcube.DeviceInfo;
import dev.sugarcube.FloatMath;
import dev.sugarcube.Grid;
import dev.sugarcube.HalfArray;
import dev.sugarcube.Item;
import dev.sugarcube.Launcher;
import dev.sugarcube.Layout;
import dev.sugarcube.RowValues;
import dev.sugarcube.Tensor;
import dev.sugarcube.Tile;
import dev.sugarcube.TilePipeline;
import dev.sugarcube.TilePosition;
import dev.sugarcube.TiledMatrix;
import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.common.Divisor;
import dev.sugarcube.kernels.common.GroupSizes;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.product.Matrix;
import dev.sugarcube.kernels.product.TileOperand;
import java.util.List;
import java.util.Optional;
import java.util.function.IntUnaryOperator;

/**
 * Flash attention on the matrix units. A group takes a tile of queries through the keys, and keeps for each query the greatest
 * score so far, and its weights' sum and its output relative to that.
 */
public record TensorCoreAttention(
        @Comptime int queries, @Comptime int keys, @Comptime int stages, int groupSize) {
    /** Features are rounded up to a multiple of this, so that few kernels serve all sizes. */
    private static final int FEATURE_STEP = 32;

    /**
     * @param heads of the queries, in a batch
     * @param sharing how many of them share one of the keys
     */
    private record Operands(
            Divisor heads,
            Divisor sharing,
            TileOperand queries,
            TileOperand keys,
            TileOperand values,
            @Comptime int keyFeatures,
            @Comptime int valueFeatures) {}

    /** For each query its weighted sums and their total weight, relative to its greatest score, and its least score. */
    private record Sums(Accumulator out, RowValues greatest, RowValues total, RowValues least) {}

    /** Beyond these, a scaled distance from {@link Scores#HIDDEN} would be too small to hide a key, or infinite. */
    private static final float MIN_SCALE = 0x1p-60f;

    private static final float MAX_SCALE = 0x1p20f;
    private static final float LOG2_E = (float) (1 / Math.log(2));
    private static final int MAX_FEATURES = 256;
    private static final int MAX_SUMS_PER_ITEM = 160;

    /** The largest first. */
    public static final List<TensorCoreAttention> SIZES = List.of(
            new TensorCoreAttention(128, 128, 2, 256),
            new TensorCoreAttention(64, 128, 2, 128),
            new TensorCoreAttention(64, 64, 2, 128),
            new TensorCoreAttention(64, 32, 1, 128),
            new TensorCoreAttention(64, 16, 1, 128));

    private static final int SMALL_SIDE = 64;

    /** With fewer keys, a group is soon done, and small ones that run side by side hide each other's start. */
    private static final int MANY_KEYS = 512;

    private static final int MIN_PART_KEYS = 128;

    /** A second group on a multiprocessor repays its start and its merging only with so many keys. */
    private static final int USUAL_PART_KEYS = 384;

    private static final int MAX_PARTS = 128;

    /** Empty if the units cannot do the work. */
    public static Optional<TensorCoreAttention> forHeads(DeviceInfo info, Heads heads) {
        boolean isLong = heads.keys().rows() >= MANY_KEYS;
        boolean isWide =
                heads.values().columns() > SMALL_SIDE && heads.queries().rows() > SMALL_SIDE;
        return largest(
                info,
                heads,
                isLong && isWide ? 2 * SMALL_SIDE : SMALL_SIDE,
                isLong && (isWide || heads.values().columns() <= SMALL_SIDE) ? 2 * SMALL_SIDE : SMALL_SIDE);
    }

    /** The size for {@link #runInParts}, or empty if the queries are too many for that to pay. */
    static Optional<TensorCoreAttention> forParts(DeviceInfo info, Heads heads) {
        int asking = heads.queries().rows();
        int stacked = stackable(heads);
        boolean pays;
        if (DecodePlan.suits(info, heads)) {
            pays = info.has(DeviceFeature.ASYNC_TILE_COPIES) && stacked * asking > 1;
        } else if (heads.length() != null) {
            pays = asking <= SMALL_SIDE && DecodePlan.fits(info, heads);
        } else {
            boolean isIdle = (long) heads.count() * Math.ceilDiv(asking, SMALL_SIDE) <= GroupSizes.units(info);
            pays = heads.keys().rows() / 8 >= asking && (isIdle || (stacked > 1 && asking <= SMALL_SIDE / 2));
        }
        boolean recordsFit = (long) heads.lines() * Shares.pitch(MAX_FEATURES) <= Integer.MAX_VALUE / 8;
        return pays && recordsFit && heads.keys().rows() >= MANY_KEYS
                ? largest(info, heads, SMALL_SIDE, heads.values().columns() > SMALL_SIDE ? SMALL_SIDE : 2 * SMALL_SIDE)
                : Optional.empty();
    }

    private static Optional<TensorCoreAttention> largest(DeviceInfo info, Heads heads, int queries, int keys) {
        boolean suits = TileOperand.hasUnits(
                        info,
                        false,
                        heads.queries().array(),
                        heads.keys().array(),
                        heads.values().array())
                && heads.scale() >= MIN_SCALE
                && heads.scale() <= MAX_SCALE
                && heads.keys().columns() > 0
                && Math.max(heads.keys().columns(), heads.values().columns()) <= MAX_FEATURES;
        return SIZES.stream()
                .filter(size -> suits && size.queries <= queries && size.keys <= keys && size.fits(info, heads))
                .findFirst();
    }

    /** The number of parts with which the groups fill whole waves best. */
    int partsFor(DeviceInfo info, Heads heads) {
        int stacked = stackable(heads);
        int groups =
                heads.count() / stacked * Math.ceilDiv(stacked * heads.queries().rows(), queries);
        int wave = GroupSizes.units(info) * (heads.values().columns() > SMALL_SIDE ? 2 : 3);
        int most = Math.clamp(heads.keys().rows() / MIN_PART_KEYS, 1, MAX_PARTS);
        int best = Math.clamp(wave / groups, 1, most);
        int few = Math.max(GroupSizes.units(info) / groups, heads.keys().rows() / USUAL_PART_KEYS);
        if (few < best) {
            return Math.max(few, 1);
        }
        if (4 * best * groups < 3 * Math.ceilDiv(best * groups, wave) * wave && groups < 4 * wave) {
            // The last wave would be a quarter empty or more, so it is made one of several.
            best = Math.clamp(4 * wave / groups, 1, most);
        }
        return best;
    }

    private boolean fits(DeviceInfo info, Heads heads) {
        int keyFeatures = roundUp(heads.keys().columns());
        int valueFeatures = roundUp(heads.values().columns());
        int stage =
                TileOperand.sharedBytes(info, keys, keyFeatures) + TileOperand.sharedBytes(info, keys, valueFeatures);
        int bytes = stages * stage
                + TileOperand.sharedBytes(info, queries, keyFeatures)
                + TileOperand.sharedBytes(info, queries, keys)
                + Math.max(
                        Repairs.bytes(queries, valueFeatures),
                        heads.length() == null ? 0 : DecodePlan.sharedBytes(info, heads, groupSize));
        return TileOperand.fits(info, groupSize, bytes)
                && queries * (keys + valueFeatures) <= MAX_SUMS_PER_ITEM * groupSize
                && (long) Math.ceilDiv(heads.queries().rows(), queries) * heads.count() * groupSize
                        <= Integer.MAX_VALUE;
    }

    /** The heads must have no length, since a cache's stale values would reach the output through weights of zero. */
    public void run(Launcher on, Heads heads) {
        try (Scratch scratch = new Scratch(on)) {
            Operands operands = operands(on, scratch, heads, heads.queries(), heads.heads());
            TileOperand out = TileOperand.of(heads.out(), heads.batches(), heads.heads(), false);
            Divisor tiles = Divisor.of(Math.ceilDiv(heads.queries().rows(), queries));
            on.fastMath().launch(Grid.of(tiles.value() * heads.count(), groupSize), item -> {
                Heads.Turn turn = heads.turn(item.groupIndex(), tiles);
                attend(item, heads, operands, out, turn.head(), turn.tile());
            });
        }
    }

    /** How many heads that share their keys can count as one with more queries, since their rows are evenly spaced. */
    static int stackable(Heads heads) {
        Matrix asking = heads.queries();
        boolean isEven = asking.rows() == 1 || asking.innerStride() == (long) asking.rows() * asking.rowStride();
        return isEven ? heads.sharing() : 1;
    }

    /**
     * For queries that are too few for a GPU, or for a tile. Several groups share the keys of a tile of stacked heads. Of a cache they
     * take only the tiles that are filled, and further groups take the rest as the decode kernel does.
     */
    public void runInParts(Launcher on, Heads heads, int parts) {
        int stacked = stackable(heads);
        Matrix asking = heads.queries();
        int rows = stacked * asking.rows();
        int stacks = heads.heads() / stacked;
        Matrix stack = new Matrix(
                asking.array(),
                asking.offset(),
                asking.outerStride(),
                stacks == 1 ? 0 : stacked * asking.innerStride(),
                rows,
                asking.rows() == 1 && stacked > 1 ? asking.innerStride() : asking.rowStride(),
                asking.columns(),
                asking.columnStride());
        Divisor tiles = Divisor.of(Math.ceilDiv(rows, queries));
        Divisor matrices = Divisor.of(heads.batches() * stacks);
        Divisor partCount = Divisor.of(parts);
        Divisor perHead = Divisor.of(asking.rows());
        try (Scratch scratch = new Scratch(on)) {
            Shares shares = Shares.of(scratch, heads, heads.length() == null ? parts : parts + 1, false);
            DecodeAttention rest = heads.length() == null
                    ? null
                    : DecodePlan.forRest(on.device().info(), shares, keys);
            int restGroups = rest == null ? 0 : rest.groups();
            Operands operands = operands(on, scratch, heads, stack, stacks);
            Layout layout = Layout.of(matrices.value(), shares.parts(), rows, shares.size())
                    .withStrides(shares.start(rows, 0), shares.start(0, 1), shares.start(1, 0), 1);
            TiledMatrix records = TiledMatrix.of(Tensor.of(shares.records(), layout));
            on.fastMath()
                    .unchecked()
                    .launch(Grid.of(tiles.value() * matrices.value() * parts + restGroups, groupSize), item -> {
                        // Those groups are soon done, and make room for others.
                        if (rest != null && item.groupIndex() < restGroups) {
                            rest.runUnchecked(item);
                            return;
                        }
                        int group = item.groupIndex() - restGroups;
                        int tile = tiles.remainder(group);
                        int matrix = matrices.remainder(tiles.quotient(group));
                        int part = matrices.quotient(tiles.quotient(group));
                        int allSteps = rest == null ? (heads.keyCount() - 1) / keys + 1 : rest.firstKey() / keys;
                        int steps = partCount.quotient(allSteps + parts - 1);
                        Sums sums = sum(
                                item,
                                heads,
                                operands,
                                matrix,
                                tile,
                                part * steps,
                                Math.min(steps, allSteps - part * steps),
                                heads.visibleTo(0),
                                row -> heads.visibleTo(perHead.remainder(tile * queries + row)));
                        sums.out().store(records, TilePosition.of(matrix * shares.parts() + part, tile, 0));
                        keep(heads, sums, shares, matrix * rows + tile * queries, rows - tile * queries, part);
                    });
            shares.merge(on);
        }
    }

    /** Completes the records of some lines. */
    private static void keep(Heads heads, Sums sums, Shares shares, int firstLine, int lines, int part) {
        RowValues highest = sums.greatest().map(score -> score > Scores.LEAST ? score * heads.scale() : Scores.LOWEST);
        RowValues total = sums.total()
                .zip(sums.greatest(), (sum, score) -> Scores.nanUnless(score <= 0 || Scores.isInRange(score), sum))
                .zip(sums.least(), (sum, score) -> Scores.nanUnless(Scores.isInRange(score), sum));
        for (@Unroll int which = 0; which < 2; which++) {
            int place = shares.size() + which;
            sums.out().forEachRow(which == 0 ? highest : total, (row, value) -> {
                if (row < lines) {
                    shares.records().set(shares.start(firstLine + row, part) + place, value);
                }
            });
        }
    }

    private static int roundUp(int features) {
        return Math.ceilDiv(features, FEATURE_STEP) * FEATURE_STEP;
    }

    /** They may have more features or positions, of zeros, than the heads. */
    private static Operands operands(Launcher on, Scratch scratch, Heads heads, Matrix asking, int askingHeads) {
        int shared = heads.heads() / heads.sharing();
        return new Operands(
                Divisor.of(askingHeads),
                Divisor.of(askingHeads / shared),
                operand(on, scratch, asking, heads.batches(), askingHeads),
                operand(on, scratch, heads.keys(), heads.batches(), shared),
                operand(on, scratch, heads.values(), heads.batches(), shared),
                roundUp(heads.keys().columns()),
                roundUp(heads.values().columns()));
    }

    private static TileOperand operand(Launcher on, Scratch scratch, Matrix matrix, int batches, int heads) {
        return TileOperand.of(TileOperand.aligned(on, scratch, matrix, batches, heads), batches, heads, false);
    }

    private void attend(Item item, Heads heads, Operands operands, TileOperand results, int head, int tile) {
        Repairs repairs = new Repairs(item, queries, operands.valueFeatures());
        int first = tile * queries;
        int seenByAny = Math.min(heads.visibleTo(first + queries - 1), heads.keyCount());
        Sums sums = sum(
                item,
                heads,
                operands,
                head,
                tile,
                0,
                seenByAny <= 0 ? 0 : (seenByAny - 1) / keys + 1,
                heads.visibleTo(first),
                row -> Math.min(heads.visibleTo(first + row), heads.keyCount()));
        Accumulator out = sums.out();
        RowValues shares = sums.total()
                .zip(sums.greatest(), Scores::shareOf)
                .zip(sums.least(), (share, score) -> Scores.nanUnless(Scores.isInRange(score), share));
        out.update(shares, (sum, share) -> sum * share);
        int matrix = results.matrixAt(
                operands.heads().quotient(head), operands.heads().remainder(head));
        out.store(results.tiles(), TilePosition.of(matrix, tile, 0));
        float[] squares = new float[1];
        out.forEach((_, _, value) -> squares[0] += value * value);
        if (repairs.areNeeded(squares[0])) {
            out.forEach(repairs::offer);
            repairs.make(heads, head, first, 0);
        }
    }

    /**
     * Takes a tile of queries through some steps of one head's keys.
     *
     * @param visible gives how many keys a row of the tile sees
     */
    private Sums sum(
            Item item,
            Heads heads,
            Operands operands,
            int head,
            int tile,
            int firstStep,
            int steps,
            int seenByAll,
            IntUnaryOperator visible) {
        int batch = operands.heads().quotient(head);
        int own = operands.heads().remainder(head);
        int keysHead = operands.sharing().quotient(own);
        TilePosition position = TilePosition.of(operands.queries().matrixAt(batch, own), tile, 0);
        int keyMatrix = operands.keys().matrixAt(batch, keysHead);
        int valueMatrix = operands.values().matrixAt(batch, keysHead);
        TilePipeline keyTiles = TilePipeline.of(
                item,
                operands.keys().tiles(),
                keys,
                operands.keyFeatures(),
                stages,
                steps,
                step -> TilePosition.of(keyMatrix, firstStep + step, 0));
        TilePipeline valueTiles = TilePipeline.of(
                item,
                operands.values().tiles(),
                keys,
                operands.valueFeatures(),
                stages,
                steps,
                step -> TilePosition.of(valueMatrix, firstStep + step, 0));
        Tile asking = Tile.load(item, operands.queries().tiles(), queries, operands.keyFeatures(), position);
        Accumulator scores = Accumulator.zeros(item, queries, keys);
        Accumulator out = Accumulator.zeros(item, queries, operands.valueFeatures());
        RowValues greatest = out.rowValues(Scores.LEAST);
        RowValues total = out.rowValues(0);
        RowValues least = out.rowValues(0);
        // As a power of two, a weight takes one product less.
        float scale = heads.scale() * LOG2_E;
        for (int step = 0; step < steps; step++) {
            scores.multiply(asking, keyTiles.next().transposed());
            // A sum that overflows downwards would pass for a weight of zero. One of halves cannot overflow.
            if (!(heads.keys().array() instanceof HalfArray)) {
                least = least.zip(scores.reduceRows(Math::min), Math::min);
            }
            int firstKey = (firstStep + step) * keys;
            if (seenByAll - firstKey < keys) {
                scores.update(
                        (row, column, score) -> column < visible.applyAsInt(row) - firstKey ? score : Scores.HIDDEN);
            }
            RowValues greater = greatest.zip(scores.reduceRows(Math::max), Math::max);
            RowValues decay = greatest.zip(greater, (before, now) -> FloatMath.pow(2, (before - now) * scale));
            scores.update(greater, (score, most) -> FloatMath.pow(2, (score - most) * scale));
            total = total.zip(decay, (sum, factor) -> sum * factor).zip(scores.reduceRows(Float::sum), Float::sum);
            greatest = greater;
            out.update(decay, (sum, factor) -> sum * factor);
            out.multiplyAdd(scores, valueTiles.next());
        }
        return new Sums(out, greatest, total, least);
    }
}
