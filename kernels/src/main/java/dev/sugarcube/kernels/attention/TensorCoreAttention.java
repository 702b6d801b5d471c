package dev.sugarcube.kernels.attention;

import dev.sugarcube.Accumulator;
import dev.sugarcube.Comptime;
import dev.sugarcube.DeviceFeature;
import dev.sugarcube.DeviceInfo;
import dev.sugarcube.FloatArray;
import dev.sugarcube.Grid;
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
import dev.sugarcube.kernels.attention.heads.Heads;
import dev.sugarcube.kernels.attention.heads.MatrixUnits;
import dev.sugarcube.kernels.attention.heads.Pages;
import dev.sugarcube.kernels.attention.heads.Scores;
import dev.sugarcube.kernels.attention.heads.Sight;
import dev.sugarcube.kernels.attention.heads.TileMap;
import dev.sugarcube.kernels.attention.heads.Walk;
import dev.sugarcube.kernels.attention.heads.WideFloat;
import dev.sugarcube.kernels.common.Divisor;
import dev.sugarcube.kernels.common.GroupSizes;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.product.Matrix;
import dev.sugarcube.kernels.product.TileOperand;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Flash attention on the matrix units. A group takes a tile of queries through the keys, and keeps for each query the greatest
 * score so far, and its weights' sum and its output relative to that.
 *
 * @param overlaps whether each step's keys are multiplied before the values of the step before, so that asynchronous units are
 *     busy during its softmax. That doubles its code.
 */
public record TensorCoreAttention(
        @Comptime int queries,
        @Comptime int keys,
        @Comptime int stages,
        int groupSize,
        @Comptime boolean overlaps) {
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

    private static final int MAX_SUMS_PER_ITEM = 160;

    private static final int NARROW_FEATURES = 128;

    /** The largest first. */
    public static final List<TensorCoreAttention> SIZES = List.of(
            new TensorCoreAttention(128, 128, 2, 256, true),
            new TensorCoreAttention(128, 64, 2, 256, true),
            new TensorCoreAttention(64, 128, 2, 128, false),
            new TensorCoreAttention(64, 64, 2, 128, false),
            new TensorCoreAttention(64, 32, 1, 128, false),
            new TensorCoreAttention(64, 16, 1, 128, false));

    private static final int SMALL_SIDE = 64;

    /** With fewer keys, a group is soon done, and small ones that run side by side hide each other's start. */
    private static final int MANY_KEYS = 512;

    private static final int MIN_PART_KEYS = 128;

    /** A second group on a multiprocessor repays its start and its merging only with so many keys. */
    private static final int USUAL_PART_KEYS = 384;

    private static final int MAX_PARTS = 128;

    /** Empty if the units cannot do the work. */
    public static Optional<TensorCoreAttention> forHeads(DeviceInfo info, Heads heads) {
        boolean isLong = heads.reach() >= MANY_KEYS;
        boolean isWide = (heads.values().columns() > SMALL_SIDE || !info.has(DeviceFeature.ASYNC_TILE_COPIES))
                && heads.queries().rows() > SMALL_SIDE;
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
        } else if (hasRest(heads)) {
            pays = DecodePlan.fits(info, heads);
        } else {
            boolean isIdle = (long) heads.count() * Math.ceilDiv(asking, SMALL_SIDE) <= GroupSizes.units(info);
            pays = heads.reach() / 8 >= asking && (isIdle || (stacked > 1 && asking <= SMALL_SIDE / 2));
        }
        boolean recordsFit = (long) heads.lines() * Shares.pitch(MatrixUnits.MAX_FEATURES) <= Integer.MAX_VALUE / 8;
        return pays && recordsFit && heads.reach() >= MANY_KEYS
                ? largest(info, heads, SMALL_SIDE, heads.values().columns() > SMALL_SIDE ? SMALL_SIDE : 2 * SMALL_SIDE)
                : Optional.empty();
    }

    private static Optional<TensorCoreAttention> largest(DeviceInfo info, Heads heads, int queries, int keys) {
        boolean suits = MatrixUnits.take(info, heads);
        Pages pages = heads.cache().pages();
        boolean isAsync = info.has(DeviceFeature.ASYNC_TILE_COPIES);
        return (isAsync
                        ? SIZES.stream()
                        : CooperativeSizes.of(MatrixUnits.features(heads.keys()), MatrixUnits.features(heads.values())))
                .filter(size -> suits && size.queries <= queries && size.keys <= keys)
                .filter(size -> !isAsync || info.has(DeviceFeature.ASYNC_MATRIX_UNITS) || size.isSmall(heads))
                .filter(size -> pages == null || pages.size().value() % size.keys == 0)
                .flatMap(size -> pages == null || !isAsync ? Stream.of(size) : Stream.of(size.forPages(), size))
                .filter(size -> size.fits(info, heads))
                .findFirst();
    }

    /** Units that keep their items waiting need several groups on a multiprocessor. */
    private boolean isSmall(Heads heads) {
        return !overlaps && (keys <= SMALL_SIDE || heads.values().columns() <= SMALL_SIDE);
    }

    /** A tile lies within a page. Where that makes it small, more are on their way at once. */
    private TensorCoreAttention forPages() {
        return keys < SMALL_SIDE ? new TensorCoreAttention(queries, keys, 4, groupSize, overlaps) : this;
    }

    /** Whether {@link #runInParts} leaves the end of each sequence to the decode kernel. */
    private static boolean hasRest(Heads heads) {
        return heads.cache().hasLengths() && heads.queries().rows() <= SMALL_SIDE;
    }

    /** The number of parts with which the groups fill whole waves best. */
    int partsFor(DeviceInfo info, Heads heads) {
        int stacked = stackable(heads);
        int groups =
                heads.count() / stacked * Math.ceilDiv(stacked * heads.queries().rows(), queries);
        int wave = GroupSizes.units(info) * (heads.values().columns() > SMALL_SIDE ? 2 : 3);
        int most = Math.clamp(heads.reach() / MIN_PART_KEYS, 1, MAX_PARTS);
        int best = Math.clamp(wave / groups, 1, most);
        int few = Math.max(GroupSizes.units(info) / groups, heads.reach() / USUAL_PART_KEYS);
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
        int keyFeatures = MatrixUnits.features(heads.keys());
        int valueFeatures = MatrixUnits.features(heads.values());
        int bytes = keyStages(keyFeatures) * TileOperand.sharedBytes(info, keys, keyFeatures)
                + stages * TileOperand.sharedBytes(info, keys, valueFeatures)
                + MatrixUnits.leftFactorBytes(info, queries, keyFeatures, keys)
                + Math.max(
                        Repairs.bytes(queries, valueFeatures),
                        !hasRest(heads) ? 0 : DecodePlan.sharedBytes(info, heads, groupSize));
        return TileOperand.fits(info, groupSize, bytes)
                && queries * (keys + valueFeatures) <= MAX_SUMS_PER_ITEM * groupSize
                && (long) Math.ceilDiv(heads.queries().rows(), queries) * heads.count() * groupSize
                        <= Integer.MAX_VALUE;
    }

    public void run(Launcher on, Heads heads) {
        run(on, heads, GroupSizes.units(on.device().info()));
    }

    /** For a device with so many multiprocessors. */
    public void run(Launcher on, Heads given, int units) {
        try (Scratch scratch = new Scratch(on)) {
            Heads heads = given.checked(on, scratch);
            TileMap map = TileMap.of(on, scratch, heads, TileMap.Tiles.byQueries(queries, keys));
            Operands operands = operands(on, scratch, heads, heads.queries(), heads.heads());
            TileOperand out = TileOperand.of(heads.out(), heads.batches(), heads.heads(), false);
            Divisor tiles = Divisor.of(Math.ceilDiv(heads.queries().rows(), queries));
            int groups = tiles.value() * heads.count();
            Retry retry = Retry.forCache(on, scratch, heads);
            // Only a mask's own tiles tell how long they take.
            if (overlaps && groups > units && !heads.rules().hasMask()) {
                Rounds rounds = Rounds.of(heads.rules().isCausal(), heads.count(), tiles.value(), units);
                runInRounds(on, scratch, heads, map, operands, out, rounds, retry);
            } else {
                on.fastMath().launch(Grid.of(groups, groupSize), item -> {
                    Heads.Turn turn = heads.turn(item.groupIndex(), tiles);
                    if (retry != null) {
                        retry.report(squares(attend(item, heads, map, operands, out, turn)));
                        return;
                    }
                    Repairs repairs = new Repairs(item, queries, operands.valueFeatures());
                    Accumulator results = attend(item, heads, map, operands, out, turn);
                    if (repairs.areNeeded(squares(results))) {
                        results.forEach(repairs::offer);
                        repairs.make(heads, turn.head(), turn.tile() * queries, 0);
                    }
                });
            }
            if (retry != null) {
                retry.run(on, heads);
            }
        }
    }

    /** Persistent groups copy a tile's first keys during the last tile's end. Repairs take barriers, so they get a launch of their own. */
    private void runInRounds(
            Launcher on,
            Scratch scratch,
            Heads heads,
            TileMap map,
            Operands operands,
            TileOperand out,
            Rounds rounds,
            @Nullable Retry retry) {
        Grid grid = rounds.grid(groupSize);
        FloatArray allSquares = scratch.floats((long) rounds.width() * rounds.groups() * groupSize);
        on.fastMath().launch(grid, item -> {
            float[] squares = new float[1];
            rounds.forEach(item, turn -> squares[0] += squares(attend(item, heads, map, operands, out, turn)));
            if (retry != null) {
                retry.report(squares[0]);
            } else {
                allSquares.set(item.globalIndex(), squares[0]);
            }
        });
        if (retry != null) {
            return;
        }
        on.fastMath().launch(grid, item -> {
            if (new Repairs(item, 1, Integer.SIZE).areNeeded(allSquares.get(item.globalIndex()))) {
                rounds.forEach(
                        item,
                        turn -> new Repairs(item, queries, operands.valueFeatures())
                                .makeFromOutput(heads, Sight.clamp(turn.head(), heads.count()), turn.tile() * queries));
            }
        });
    }

    private static float squares(Accumulator results) {
        float[] sum = new float[1];
        results.forEach((_, _, value) -> sum[0] += value * value);
        return sum[0];
    }

    /** How many heads that share their keys can count as one with more queries, since their rows are evenly spaced
     * and they have one mask. */
    static int stackable(Heads heads) {
        Matrix asking = heads.queries();
        boolean isEven = asking.rows() == 1 || asking.innerStride() == (long) asking.rows() * asking.rowStride();
        return isEven && !heads.reliance().onHead() ? heads.sharing() : 1;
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
            Shares shares = Shares.of(scratch, heads, hasRest(heads) ? parts + 1 : parts, false);
            DecodeAttention rest =
                    hasRest(heads) ? DecodePlan.forRest(on.device().info(), shares, keys) : null;
            TileMap map = TileMap.of(on, scratch, heads, new TileMap.Tiles(asking.rows(), keys, false, rest != null));
            int restGroups = rest == null ? 0 : rest.groups();
            Operands operands = operands(on, scratch, heads, stack, stacks);
            Layout layout = Layout.of(matrices.value(), shares.parts(), rows, shares.size())
                    .withStrides(shares.start(rows, 0), shares.start(0, 1), shares.start(1, 0), 1);
            TiledMatrix records = TiledMatrix.of(Tensor.of(shares.records(), layout));
            (heads.rules().hasLambdas() ? on : on.unchecked())
                    .fastMath()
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
                        int own = operands.heads().remainder(matrix);
                        Sight sight = heads.sight(operands.heads().quotient(matrix), own * stacked);
                        TileScores scoring = new TileScores(
                                sight,
                                map.walk(sight, 0).part(part, partCount),
                                0,
                                asking.rows() - 1,
                                row -> perHead.remainder(tile * queries + row),
                                row -> sight.ofHead(
                                        sight.head() + Math.min(perHead.quotient(tile * queries + row), stacked - 1)),
                                false);
                        OnlineSoftmax sums = sum(item, operands, scoring, own, tile);
                        sums.out.store(records, TilePosition.of(matrix * shares.parts() + part, tile, 0));
                        keep(
                                scoring.scale(),
                                sums,
                                shares,
                                matrix * rows + tile * queries,
                                rows - tile * queries,
                                part);
                    });
            shares.merge(on);
        }
    }

    /** Completes the records of some lines. */
    private static void keep(float scale, OnlineSoftmax sums, Shares shares, int firstLine, int lines, int part) {
        RowValues highest = sums.greatest.map(score -> score > Scores.LEAST ? score * scale : Scores.LOWEST);
        RowValues total = sums.total
                .zip(sums.greatest, (sum, score) -> Scores.nanUnless(score <= 0 || Scores.isInRange(score), sum))
                .zip(sums.least, (sum, score) -> Scores.nanUnless(Scores.isInRange(score), sum));
        for (@Unroll int which = 0; which < 2; which++) {
            int place = shares.size() + which;
            sums.out.forEachRow(which == 0 ? highest : total, (row, value) -> {
                if (row < lines) {
                    shares.records().set(shares.start(firstLine + row, part) + place, value);
                }
            });
        }
    }

    private static Operands operands(Launcher on, Scratch scratch, Heads heads, Matrix asking, int askingHeads) {
        int shared = heads.keyHeads();
        Pages pages = heads.cache().pages();
        int outer = pages == null ? heads.batches() : pages.count();
        return new Operands(
                Divisor.of(askingHeads),
                Divisor.of(askingHeads / shared),
                MatrixUnits.operand(on, scratch, asking, heads.batches(), askingHeads),
                MatrixUnits.operand(on, scratch, heads.keys(), outer, shared),
                MatrixUnits.operand(on, scratch, heads.values(), outer, shared),
                MatrixUnits.features(heads.keys()),
                MatrixUnits.features(heads.values()));
    }

    /** Stores a tile of the output, and returns it. */
    private Accumulator attend(
            Item item, Heads heads, TileMap map, Operands operands, TileOperand results, Heads.Turn turn) {
        int head = Sight.clamp(turn.head(), heads.count());
        int tile = Sight.clamp(turn.tile(), Math.ceilDiv(heads.queries().rows(), queries));
        int first = tile * queries;
        int last = Math.min(first + queries, heads.queries().rows()) - 1;
        Sight sight =
                heads.sight(operands.heads().quotient(head), operands.heads().remainder(head));
        boolean hasMask = heads.rules().hasMask();
        // Elsewhere queries that see no key are rare, and left to the fallback.
        boolean tellsBlind = hasMask || heads.cache().hasLengths();
        TileScores scoring = new TileScores(
                sight, map.walk(sight, tile), first, last, row -> Math.min(first + row, last), _ -> sight, tellsBlind);
        OnlineSoftmax sums = sum(item, operands, scoring, sight.head(), tile);
        Accumulator out = sums.out;
        boolean mayBeBlind = hasMask ? !scoring.walk().hasWholeTile() : tellsBlind && sight.end(first) <= 0;
        RowValues shares = sums.total
                .zip(
                        sums.greatest,
                        (total, score) ->
                                mayBeBlind && WideFloat.magnitudeBits(total) == 0 ? 0 : Scores.shareOf(total, score))
                .zip(sums.least, (share, score) -> Scores.nanUnless(Scores.isInRange(score), share));
        if (heads.logSumExp() != null) {
            RowValues logarithms =
                    sums.total.zip(sums.greatest, (total, score) -> Scores.logSumExp(total, score * scoring.scale()));
            out.forEachRow(logarithms, (row, value) -> {
                if (first + row <= last) {
                    heads.storeLogSumExp(
                            head, Sight.clamp(first + row, heads.queries().rows()), value);
                }
            });
        }
        out.update(shares, (sum, share) -> sum * share);
        int matrix = results.matrixAt(sight.batch(), sight.head());
        out.store(results.tiles(), TilePosition.of(matrix, tile, 0));
        return out;
    }

    /**
     * Takes a tile of queries through the keys of its walk.
     *
     * @param own the number of the queries' matrix within its batch
     */
    private OnlineSoftmax sum(Item item, Operands operands, TileScores scoring, int own, int tile) {
        int batch = scoring.sight().batch();
        int keysHead = operands.sharing().quotient(own);
        int steps = scoring.walk().steps();
        TilePosition position = TilePosition.of(operands.queries().matrixAt(batch, own), tile, 0);
        TilePipeline keyTiles = pipeline(
                item, scoring, operands.keys(), keysHead, operands.keyFeatures(), keyStages(operands.keyFeatures()));
        TilePipeline valueTiles =
                pipeline(item, scoring, operands.values(), keysHead, operands.valueFeatures(), stages);
        // Narrow queries have room in the registers, unless a function on the scores needs that.
        boolean holdsQueries = overlaps
                && Math.max(operands.keyFeatures(), operands.valueFeatures()) <= NARROW_FEATURES
                && !scoring.sight().heads().rules().changesScores();
        Tile asking = holdsQueries
                ? Tile.loadLeft(item, operands.queries().tiles(), queries, operands.keyFeatures(), position)
                : Tile.load(item, operands.queries().tiles(), queries, operands.keyFeatures(), position);
        Accumulator scores = Accumulator.zeros(item, queries, keys);
        OnlineSoftmax sums = new OnlineSoftmax(scoring, Accumulator.zeros(item, queries, operands.valueFeatures()));
        if (!overlaps) {
            for (int step = 0; step < steps; step++) {
                scores.multiply(asking, keyTiles.next().transposed());
                sums.survey(scores, step);
                sums.weigh(scores);
                sums.shrink();
                sums.out.multiplyAdd(scores, valueTiles.next());
            }
        } else if (steps > 0) {
            scores.multiply(asking, keyTiles.next().transposed());
            sums.survey(scores, 0);
            for (int step = 1; step < steps; step++) {
                // With all waits first, the weights are rounded in the gaps between their exponentials.
                Tile nextKeys = keyTiles.next();
                addWeighted(sums, scores, valueTiles);
                scores.multiply(asking, nextKeys.transposed());
                sums.survey(scores, step);
            }
            addWeighted(sums, scores, valueTiles);
        }
        sums.finish();
        return sums;
    }

    private static void addWeighted(OnlineSoftmax sums, Accumulator scores, TilePipeline valueTiles) {
        sums.shrink();
        Tile values = valueTiles.next();
        sums.weigh(scores);
        sums.out.multiplyAdd(scores, values);
    }

    /** Overlapped steps ask for their keys early, so narrow ones get a further stage. */
    private int keyStages(int keyFeatures) {
        return overlaps && keyFeatures <= NARROW_FEATURES ? stages + 1 : stages;
    }

    private TilePipeline pipeline(
            Item item, TileScores scoring, TileOperand operand, int head, int features, int ownStages) {
        Pages pages = scoring.sight().heads().cache().pages();
        int batch = scoring.sight().batch();
        Walk walk = scoring.walk();
        return TilePipeline.of(item, operand.tiles(), keys, features, ownStages, walk.steps(), step -> {
            int tile = walk.tile(step);
            return pages == null
                    ? TilePosition.of(operand.matrixAt(batch, head), tile, 0)
                    : TilePosition.of(
                            operand.matrixAt(
                                    pages.holding(
                                            Sight.clamp(
                                                    batch,
                                                    scoring.sight().heads().batches()),
                                            tile * keys),
                                    head),
                            pages.size().remainder(tile * keys) / keys,
                            0);
        });
    }
}
