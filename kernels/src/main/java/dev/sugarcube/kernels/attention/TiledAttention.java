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
import dev.sugarcube.kernels.common.Divisor;
import dev.sugarcube.kernels.product.Block;
import dev.sugarcube.kernels.product.Factors;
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

    public static void run(Launcher on, Heads heads) {
        DeviceInfo info = on.device().info();
        boolean isLarge = info.isGpu() && info.maxSharedBytes() >= LARGE_SHARED_BYTES;
        // More sums for each item pay where a compiler finds the registers for them.
        Tiling tall = info.has(DeviceFeature.ASYNC_TILE_COPIES)
                ? LARGE
                : heads.values().columns() > MEDIUM.columns() ? CROWDED : MEDIUM;
        run(on, heads, !isLarge ? SMALL : heads.queries().rows() > MEDIUM.rows() ? tall : MEDIUM);
    }

    static void run(Launcher on, Heads heads, Tiling scoring) {
        int factor = heads.values().columns() > scoring.columns() ? 2 : 1;
        int depth = scoring.depth();
        Tiling mixing = new Tiling(
                scoring.rows(), factor * scoring.columns(), depth, scoring.itemRows(), factor * scoring.itemColumns());
        int down = Math.ceilDiv(heads.queries().rows(), mixing.rows());
        int across = Math.ceilDiv(heads.values().columns(), mixing.columns());
        on.fastMath()
                .launch(
                        Grid.of(heads.count() * down * across, scoring.groupSize()),
                        new TiledAttention(
                                heads,
                                scoring,
                                mixing,
                                Panel.of(FLOAT, heads.queries(), scoring.rows(), depth),
                                Panel.of(FLOAT, heads.keys(), scoring.columns(), depth),
                                Panel.of(FLOAT, heads.values().transposed(), mixing.columns(), depth),
                                Divisor.of(down),
                                across,
                                heads.out().hasRunsOf(Tiling.RUN)));
    }

    @Override
    public void run(Item item) {
        new Tile(this, item).run();
        heads.requireLength();
    }

    /** One item's part in its group's work. */
    private static final class Tile {
        private final TiledAttention kernel;
        private final Item item;
        private final Heads heads;
        private final Tiling scoring;
        private final int head;
        private final int queriesStart;
        private final int keysStart;
        private final int valuesStart;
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
        /** How many keys there are from the first with a cleared value on. */
        private final int[] cleared;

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
            keysStart = heads.sharedStart(heads.keys(), head);
            valuesStart = heads.sharedStart(heads.values(), head);
            top = turn.tile() * scoring.rows();
            left = item.groupIndex() % kernel.across * kernel.mixing.columns();
            y = scoring.y(item.localIndex());
            x = scoring.x(item.localIndex());
            first = FLOAT.shared(item, kernel.queries.sharedLength());
            second = FLOAT.shared(item, kernel.values.sharedLength());
            weights = FLOAT.shared(item, scoring.columns() * pitch());
            offers = FLOAT.shared(item, scoring.itemsAcross() * pitch());
            cleared = item.sharedInts(1);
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
            int end = heads.visibleTo(
                    Math.min(top + scoring.rows(), heads.queries().rows()) - 1);
            int tiles = end > 0 ? (end - 1) / scoring.columns() + 1 : 0;
            fetchFactors(0, 0);
            for (int tile = 0; tile < tiles; tile++) {
                int key = tile * scoring.columns();
                Block<Float> scores = score(key);
                Cells<Float> fromValues = kernel.values.registers(item);
                kernel.values.fetchClamped(item, fromValues, valuesStart, left, key);
                weigh(scores, key);
                mix(fromValues, key, end);
            }
            store();
        }

        private void fetchFactors(int key, int feature) {
            if (feature < heads.queries().columns()) {
                kernel.queries.fetchClamped(item, fromQueries, queriesStart, top, feature);
                kernel.keys.fetchClamped(item, fromKeys, keysStart, key, feature);
            }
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

        private void weigh(Block<Float> scores, int key) {
            if (heads.visibleTo(top) - key < scoring.columns()) {
                scale(scores, (i, j) -> isVisible(i, j, key));
            } else {
                scale(scores, (_, _) -> true);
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

        private void scale(Block<Float> scores, BiPredicate<Integer, Integer> isVisible) {
            for (@Unroll int i = 0; i < highest.length; i++) {
                for (@Unroll int j = 0; j < scoring.itemColumns(); j++) {
                    float score = scores.row(i).get(j) * heads.scale();
                    float seen = isVisible.test(i, j) ? score : 0;
                    squares[i] = Math.fma(seen, seen, squares[i]);
                    scores.row(i).set(j, isVisible.test(i, j) ? score : Scores.HIDDEN);
                }
            }
        }

        private boolean isVisible(int row, int column, int key) {
            int query = Math.min(top + scoring.row(y, row), heads.queries().rows() - 1);
            return scoring.column(x, column) < heads.visibleTo(query) - key;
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

        /** Values from the end on are taken for zeros, since a weight of zero would not hide a NaN. */
        private void mix(Cells<Float> fetched, int key, int end) {
            Factors<Float> factors = new Factors<>(FLOAT, kernel.mixing);
            int depth = scoring.depth();
            int passes = scoring.columns() / depth;
            for (int pass = 0; pass < passes; pass++) {
                int firstKey = key + pass * depth;
                if (heads.visibleTo(top) - firstKey < depth) {
                    kernel.values.clearEdge(item, fetched, firstKey, end);
                    if (heads.isCausal()) {
                        clearNonFinite(fetched, firstKey);
                    }
                }
                kernel.values.stash(item, fetched, second, 0);
                if (pass < passes - 1) {
                    kernel.values.fetchClamped(item, fetched, valuesStart, left, firstKey + depth);
                } else if (end - key > scoring.columns()) {
                    fetchFactors(key + scoring.columns(), 0);
                }
                item.barrier();
                for (@Unroll int step = 0; step < depth; step++) {
                    factors.read(weights, pass * depth + step, second, step, y, x);
                    factors.addTo(sums);
                }
                item.barrier();
            }
        }

        /** Zeroes the NaNs and infinities in the item's part of a panel of values that only some of the queries see. */
        private void clearNonFinite(Cells<Float> fetched, int firstKey) {
            int earliest = scoring.depth();
            for (@Unroll int i = 0; i < fetched.length(); i++) {
                boolean isFinite = WideFloat.magnitudeBits(fetched.get(i)) <= WideFloat.magnitudeBits(Float.MAX_VALUE);
                earliest = Math.min(earliest, isFinite ? scoring.depth() : kernel.values.column(item, i));
                fetched.set(i, isFinite ? fetched.get(i) : 0f);
            }
            if (earliest < scoring.depth()) {
                Atomics.max(cleared, 0, heads.keyCount() - (firstKey + earliest));
            }
        }

        private void store() {
            for (@Unroll int i = 0; i < totals.length; i++) {
                totals[i] = Scores.nanUnless(Scores.isInRange(squares[i]), totals[i]);
            }
            combineAcross(totals, Float::sum);
            float outSquares = 0;
            for (@Unroll int i = 0; i < totals.length; i++) {
                int query = top + scoring.row(y, i);
                boolean seesCleared = heads.isCausal() && heads.visibleTo(query) > heads.keyCount() - cleared[0];
                float share = Scores.nanUnless(
                        !seesCleared && Scores.isInRange(totals[i]), Scores.shareOf(totals[i], highest[i]));
                Cells<Float> row = sums.row(i);
                for (@Unroll int j = 0; j < row.length(); j++) {
                    row.set(j, row.get(j) * share);
                    outSquares = Math.fma(row.get(j), row.get(j), outSquares);
                }
                if (query < heads.out().rows()) {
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
