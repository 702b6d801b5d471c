package dev.sugarcube.kernels.attention;

import dev.sugarcube.Atomics;
import dev.sugarcube.Comptime;
import dev.sugarcube.DeviceFeature;
import dev.sugarcube.DeviceInfo;
import dev.sugarcube.FloatMath;
import dev.sugarcube.Grid;
import dev.sugarcube.GridKernel;
import dev.sugarcube.Item;
import dev.sugarcube.Launcher;
import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.attention.heads.Heads;
import dev.sugarcube.kernels.attention.heads.Scores;
import dev.sugarcube.kernels.attention.heads.Sight;
import dev.sugarcube.kernels.attention.heads.TileMap;
import dev.sugarcube.kernels.attention.heads.Walk;
import dev.sugarcube.kernels.attention.heads.WideFloat;
import dev.sugarcube.kernels.common.Divisor;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.product.Block;
import dev.sugarcube.kernels.product.Factors;
import dev.sugarcube.kernels.product.Matrix;
import dev.sugarcube.kernels.product.Panel;
import dev.sugarcube.kernels.product.Tiling;
import dev.sugarcube.kernels.types.Cells;
import dev.sugarcube.kernels.types.ElementType;
import dev.sugarcube.kernels.types.RealType;
import java.util.function.BiPredicate;
import java.util.function.BinaryOperator;

/**
 * Flash attention without matrix units. A group takes a tile of queries and of the values' features through the keys, with two tiled
 * products for each tile of keys. It keeps each query's highest score so far, and rescales its sums when that rises.
 *
 * @param scoring the tiling of queries and keys
 * @param mixing that of queries and the values' features, whose items have the same rows
 * @param storesRuns whether the output's rows are whole, aligned runs
 */
public record TiledAttention(
        Heads heads,
        Tiling scoring,
        Tiling mixing,
        Panel<Float> queries,
        Panel<Float> keys,
        Panel<Float> values,
        TileMap map,
        Divisor down,
        int across,
        @Comptime boolean storesRuns)
        implements GridKernel {
    static final Tiling SMALL = new Tiling(32, 32, 8, 4, 4);
    static final Tiling MEDIUM = new Tiling(32, 64, 16, 4, 4);
    static final Tiling LARGE = new Tiling(64, 64, 16, 8, 4);
    private static final Tiling CROWDED = new Tiling(64, 64, 16, 4, 4);
    private static final int LARGE_SHARED_BYTES = 40 << 10;
    private static final RealType<Float> FLOAT = ElementType.floats();

    /** The tiling that compiles soonest among those that suit the device. */
    static Tiling modest(DeviceInfo info) {
        return info.isGpu() && info.maxSharedBytes() >= LARGE_SHARED_BYTES ? MEDIUM : SMALL;
    }

    public static void run(Launcher on, Heads heads) {
        DeviceInfo info = on.device().info();
        // More sums for each item pay where a compiler finds the registers for them.
        Tiling tall = info.has(DeviceFeature.ASYNC_TILE_COPIES)
                ? LARGE
                : heads.values().columns() > MEDIUM.columns() ? CROWDED : MEDIUM;
        Tiling scoring = modest(info).equals(MEDIUM) && heads.queries().rows() > MEDIUM.rows() ? tall : modest(info);
        run(on, heads, scoring, Grid.of(groups(scoring, heads), scoring.groupSize()));
    }

    static int groups(Tiling scoring, Heads heads) {
        Tiling mixing = scoring.widenedFor(heads.values().columns());
        return heads.count()
                * Math.ceilDiv(heads.queries().rows(), mixing.rows())
                * Math.ceilDiv(heads.values().columns(), mixing.columns());
    }

    /** With lengths, the grid may have more groups than it needs. */
    static void run(Launcher on, Heads heads, Tiling scoring, Grid grid) {
        int depth = scoring.depth();
        Tiling mixing = scoring.widenedFor(heads.values().columns());
        int down = Math.ceilDiv(heads.queries().rows(), mixing.rows());
        int across = Math.ceilDiv(heads.values().columns(), mixing.columns());
        try (Scratch scratch = new Scratch(on)) {
            TileMap map = TileMap.of(on, scratch, heads, TileMap.Tiles.byQueries(scoring.rows(), scoring.columns()));
            on.fastMath()
                    .launch(
                            grid,
                            new TiledAttention(
                                    heads,
                                    scoring,
                                    mixing,
                                    Panel.of(FLOAT, heads.queries(), scoring.rows(), depth),
                                    Panel.of(FLOAT, heads.keys(), scoring.columns(), depth),
                                    Panel.of(FLOAT, heads.values().transposed(), mixing.columns(), depth),
                                    map,
                                    Divisor.of(down),
                                    across,
                                    heads.out().hasRunsOf(Tiling.RUN)));
        }
    }

    @Override
    public void run(Item item) {
        if (heads.cache().hasLengths() && item.groupIndex() >= heads.count() * down.value() * across) {
            return;
        }
        Tile tile = new Tile(this, item);
        tile.run();
        heads.requireLength(tile.head);
    }

    /** One item's part in its group's work. */
    private static final class Tile {
        private final TiledAttention kernel;
        private final Item item;
        private final Heads heads;
        private final Tiling scoring;
        private final int head;
        private final Sight sight;
        private final Walk walk;
        private final int queriesStart;
        private final int top;
        private final int left;
        private final int y;
        private final int x;
        /** The panel of queries. */
        private final Cells<Float> first;
        /** The panel of keys, and then that of values. */
        private final Cells<Float> second;
        /** The weights, as a panel with a step for each key. */
        private final Cells<Float> weights;
        /** A number from each item for each of its rows, as a panel with a step for each x. */
        private final Cells<Float> offers;
        /** A bit for each row that sees a value which has been cleared. */
        private final int[] seesCleared;

        private final float[] highest;
        private final float[] totals;
        /** The sums of the squares of the item's scores, which tell whether all are in range. */
        private final float[] squares;

        private final Block<Float> sums;
        private final Cells<Float> fromQueries;
        private final Cells<Float> fromKeys;
        private final Repairs repairs;

        Tile(TiledAttention kernel, Item item) {
            this.kernel = kernel;
            this.item = item;
            heads = kernel.heads;
            scoring = kernel.scoring;
            Heads.Turn turn = heads.turn(item.groupIndex() / kernel.across, kernel.down);
            head = turn.head();
            queriesStart = heads.start(heads.queries(), head);
            sight = heads.sight(head);
            walk = kernel.map.walk(sight, turn.tile());
            top = turn.tile() * scoring.rows();
            left = item.groupIndex() % kernel.across * kernel.mixing.columns();
            y = scoring.y(item.localIndex());
            x = scoring.x(item.localIndex());
            first = FLOAT.shared(item, kernel.queries.sharedLength());
            second = FLOAT.shared(item, kernel.values.sharedLength());
            weights = FLOAT.shared(item, scoring.columns() * pitch());
            offers = FLOAT.shared(item, scoring.itemsAcross() * pitch());
            seesCleared = item.sharedInts(Math.ceilDiv(scoring.rows(), Integer.SIZE));
            highest = new float[scoring.itemRows()];
            totals = new float[scoring.itemRows()];
            sums = new Block<>(FLOAT, scoring.itemRows(), kernel.mixing.itemColumns());
            squares = new float[scoring.itemRows()];
            fromQueries = kernel.queries.registers(item);
            fromKeys = kernel.keys.registers(item);
            repairs = new Repairs(item, scoring.rows(), kernel.mixing.columns());
        }

        private int pitch() {
            return Panel.pitch(scoring.rows());
        }

        /** Each panel is fetched while the one before it is multiplied. Room for two would leave none for other groups. */
        void run() {
            for (@Unroll int i = 0; i < highest.length; i++) {
                highest[i] = Scores.LEAST;
            }
            fetchFactors(keyAt(0), 0);
            for (int step = 0; step < walk.steps(); step++) {
                int key = keyAt(step);
                Block<Float> scores = score(key);
                Cells<Float> fromValues = kernel.values.registers(item);
                fetchValues(fromValues, key);
                weigh(scores, key, walk.isMasked(step));
                mix(fromValues, step);
            }
            store();
        }

        private int keyAt(int step) {
            return Sight.clamp(walk.tile(step), (heads.capacity() - 1) / scoring.columns() + 1) * scoring.columns();
        }

        /** The last one stands in for the rows past it. */
        private int queryOf(int row) {
            return Math.min(top + row, heads.queries().rows() - 1);
        }

        private boolean allSee(int key, int count, boolean isMasked) {
            return !isMasked && sight.spans(top, queryOf(scoring.rows() - 1), key, count);
        }

        private void fetchFactors(int key, int feature) {
            if (feature < heads.queries().columns()) {
                kernel.queries.fetchClamped(item, fromQueries, queriesStart, top, feature);
                if (heads.cache().pages() == null) {
                    kernel.keys.fetchClamped(item, fromKeys, heads.sharedStart(heads.keys(), head), key, feature);
                } else {
                    for (@Unroll int i = 0; i < fromKeys.length(); i++) {
                        fromKeys.set(
                                i,
                                paged(
                                        heads.keys(),
                                        key + kernel.keys.row(item, i),
                                        feature + kernel.keys.column(item, i)));
                    }
                }
            }
        }

        private void fetchValues(Cells<Float> into, int key) {
            if (heads.cache().pages() == null) {
                kernel.values.fetchClamped(item, into, heads.sharedStart(heads.values(), head), left, key);
            } else {
                for (@Unroll int i = 0; i < into.length(); i++) {
                    into.set(
                            i,
                            paged(
                                    heads.values(),
                                    key + kernel.values.column(item, i),
                                    left + kernel.values.row(item, i)));
                }
            }
        }

        private float paged(Matrix pool, int key, int feature) {
            return FLOAT.load(
                    pool.array(),
                    sight.rowStart(pool, key) + Sight.clamp(feature, pool.columns()) * pool.columnStride());
        }

        private Block<Float> score(int key) {
            Block<Float> scores = new Block<>(FLOAT, scoring.itemRows(), scoring.itemColumns());
            Factors<Float> factors = new Factors<>(FLOAT, scoring);
            int size = heads.queries().columns();
            int depth = scoring.depth();
            for (int pass = 0; pass < (size + depth - 1) / depth; pass++) {
                int feature = pass * depth;
                if (size - feature < depth) {
                    kernel.queries.clearEdge(item, fromQueries, feature, size);
                    kernel.keys.clearEdge(item, fromKeys, feature, size);
                }
                kernel.queries.stash(item, fromQueries, first, 0);
                kernel.keys.stash(item, fromKeys, second, 0);
                fetchFactors(key, feature + depth);
                item.barrier();
                for (@Unroll int step = 0; step < depth; step++) {
                    factors.read(first, second, step, y, x);
                    factors.addTo(scores);
                }
                item.barrier();
            }
            return scores;
        }

        private void weigh(Block<Float> scores, int key, boolean isMasked) {
            if (allSee(key, scoring.columns(), isMasked)) {
                scale(scores, key, (_, _) -> true);
            } else {
                scale(scores, key, (query, column) -> sight.sees(query, key, column));
            }
            float[] tileHighest = new float[highest.length];
            for (@Unroll int i = 0; i < highest.length; i++) {
                tileHighest[i] = highest[i];
                for (@Unroll int j = 0; j < scoring.itemColumns(); j++) {
                    tileHighest[i] = Math.max(tileHighest[i], scores.row(i).get(j));
                }
            }
            combineAcross(tileHighest, Math::max);
            for (@Unroll int i = 0; i < highest.length; i++) {
                float shrink = FloatMath.exp(highest[i] - tileHighest[i]);
                highest[i] = tileHighest[i];
                totals[i] *= shrink;
                for (@Unroll int j = 0; j < sums.row(i).length(); j++) {
                    sums.row(i).set(j, sums.row(i).get(j) * shrink);
                }
                for (@Unroll int j = 0; j < scoring.itemColumns(); j++) {
                    float weight = FloatMath.exp(scores.row(i).get(j) - highest[i]);
                    totals[i] += weight;
                    scores.row(i).set(j, weight);
                }
            }
            for (@Unroll int j = 0; j < scoring.itemColumns(); j++) {
                for (@Unroll int i = 0; i < highest.length; i++) {
                    weights.set(
                            scoring.column(x, j) * pitch() + scoring.row(y, i),
                            scores.row(i).get(j));
                }
            }
        }

        private void scale(Block<Float> scores, int key, BiPredicate<Integer, Integer> sees) {
            for (@Unroll int i = 0; i < highest.length; i++) {
                int query = queryOf(scoring.row(y, i));
                for (@Unroll int j = 0; j < scoring.itemColumns(); j++) {
                    boolean isVisible = sees.test(query, scoring.column(x, j));
                    float score = scores.row(i).get(j) * heads.scale();
                    float seen = isVisible ? score : 0;
                    squares[i] = Math.fma(seen, seen, squares[i]);
                    if (heads.rules().changesScores() && isVisible) {
                        score = Scores.lifted(sight.changed(score, query, key + scoring.column(x, j)));
                    }
                    scores.row(i).set(j, isVisible ? score : Scores.HIDDEN);
                }
            }
        }

        /** Gives each item the combination of the numbers that all items have for its rows. */
        private void combineAcross(float[] numbers, BinaryOperator<Float> operator) {
            for (@Unroll int i = 0; i < numbers.length; i++) {
                offers.set(x * pitch() + scoring.row(y, i), numbers[i]);
            }
            item.barrier();
            for (@Unroll int i = 0; i < numbers.length; i++) {
                numbers[i] = offers.get(scoring.row(y, i));
            }
            for (@Unroll int other = 1; other < scoring.itemsAcross(); other++) {
                for (@Unroll int i = 0; i < numbers.length; i++) {
                    numbers[i] = operator.apply(numbers[i], offers.get(other * pitch() + scoring.row(y, i)));
                }
            }
        }

        /** Values that some queries do not see must be finite, since a weight of zero would not hide a NaN. */
        private void mix(Cells<Float> fetched, int tile) {
            int key = keyAt(tile);
            Factors<Float> factors = new Factors<>(FLOAT, kernel.mixing);
            int depth = scoring.depth();
            int passes = scoring.columns() / depth;
            for (int pass = 0; pass < passes; pass++) {
                int firstKey = key + pass * depth;
                if (!allSee(firstKey, depth, walk.isMasked(tile))) {
                    if (mayDiffer()) {
                        clearNonFinite(fetched, firstKey);
                    } else {
                        kernel.values.clearEdge(item, fetched, firstKey, sight.keyCount());
                    }
                }
                kernel.values.stash(item, fetched, second, 0);
                if (pass < passes - 1) {
                    fetchValues(fetched, firstKey + depth);
                } else if (tile + 1 < walk.steps()) {
                    fetchFactors(keyAt(tile + 1), 0);
                }
                item.barrier();
                for (@Unroll int step = 0; step < depth; step++) {
                    factors.read(weights, pass * depth + step, second, step, y, x);
                    factors.addTo(sums);
                }
                item.barrier();
            }
        }

        /** Whether the queries may see different keys. */
        private boolean mayDiffer() {
            return heads.rules().isCausal() || heads.rules().hasMask();
        }

        /** Zeroes the NaNs and infinities in the item's part of a panel of values that only some of the queries see. */
        private void clearNonFinite(Cells<Float> fetched, int firstKey) {
            int keys = 0;
            for (@Unroll int i = 0; i < fetched.length(); i++) {
                boolean isFinite = WideFloat.isFinite(fetched.get(i));
                keys |= isFinite ? 0 : 1 << kernel.values.column(item, i);
                fetched.set(i, isFinite ? fetched.get(i) : 0f);
            }
            for (; keys != 0; keys &= keys - 1) {
                for (int row = 0; row < scoring.rows(); row++) {
                    if (sight.sees(queryOf(row), firstKey, Integer.numberOfTrailingZeros(keys))) {
                        Atomics.or(seesCleared, row / Integer.SIZE, 1 << row);
                    }
                }
            }
        }

        private void store() {
            for (@Unroll int i = 0; i < totals.length; i++) {
                totals[i] = Scores.nanUnless(Scores.isInRange(squares[i]), totals[i]);
            }
            combineAcross(totals, Float::sum);
            float outSquares = 0;
            for (@Unroll int i = 0; i < totals.length; i++) {
                int place = scoring.row(y, i);
                int query = top + place;
                boolean isSound = !mayDiffer() || (seesCleared[place / Integer.SIZE] >> place & 1) == 0;
                float share = WideFloat.magnitudeBits(totals[i]) == 0
                        ? 0
                        : Scores.nanUnless(
                                isSound && Scores.isInRange(totals[i]), Scores.shareOf(totals[i], highest[i]));
                Cells<Float> row = sums.row(i);
                for (@Unroll int j = 0; j < row.length(); j++) {
                    row.set(j, row.get(j) * share);
                    outSquares = Math.fma(row.get(j), row.get(j), outSquares);
                }
                if (query < heads.out().rows()) {
                    if (left == 0 && x == 0) {
                        heads.storeLogSumExp(head, query, Scores.logSumExp(totals[i], highest[i]));
                    }
                    for (@Unroll int j = 0; j < row.length(); j += Tiling.RUN) {
                        int line = heads.start(heads.out(), head)
                                + query * heads.out().rowStride();
                        heads.out().storeRun(row, j, line, left + kernel.mixing.column(x, j), kernel.storesRuns);
                    }
                }
            }
            if (repairs.areNeeded(outSquares)) {
                for (@Unroll int i = 0; i < totals.length; i++) {
                    for (@Unroll int j = 0; j < sums.row(i).length(); j++) {
                        repairs.offer(
                                scoring.row(y, i),
                                kernel.mixing.column(x, j),
                                sums.row(i).get(j));
                    }
                }
                repairs.make(heads, head, top, left);
            }
        }
    }
}
