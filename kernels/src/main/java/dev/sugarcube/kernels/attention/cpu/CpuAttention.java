package dev.sugarcube.kernels.attention.cpu;

import dev.sugarcube.Comptime;
import dev.sugarcube.FloatMath;
import dev.sugarcube.Grid;
import dev.sugarcube.Item;
import dev.sugarcube.Launcher;
import dev.sugarcube.kernels.attention.heads.Heads;
import dev.sugarcube.kernels.attention.heads.Sight;
import dev.sugarcube.kernels.common.Stretches;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;

/**
 * Attention on a CPU, for many queries. Each of those that share a head of keys is a lane of every loop, so keys and values
 * are single numbers that need no copying, and each key's loops start at the first lane that sees it.
 *
 * @param tiles of the lanes, which are numbered by query and then by head
 * @param pitch how far apart a buffer's rows are
 */
public record CpuAttention(
        Heads heads, Stretches tiles, @Comptime int pitch) {
    private static final int MAX_LANES = 256;

    /** Shorter loops cost more to enter than their vectors gain. */
    private static final int MIN_LANES = 24;

    /** Lanes times features. */
    private static final int CELLS = 1 << 14;

    /** Fewer multiplications are not worth another set of buffers. */
    private static final long MIN_PRODUCTS = 1 << 19;

    private static final int KEYS = 32;

    private static final int TERMS = Lanes.TERMS;

    /** A lane's weights are scaled anew only once a score is so far over the one that they are measured from. */
    private static final float HEADROOM = 8;

    public static void run(Launcher on, Heads heads) {
        int lanes = heads.queries().rows() * heads.sharing();
        int features = Math.max(heads.queries().columns(), heads.values().columns());
        int most = Math.min(MAX_LANES, Integer.highestOneBit(CELLS / features));
        if (Math.min(lanes, most) < MIN_LANES) {
            CpuDecode.run(on, heads);
        } else {
            int groups = heads.count() / heads.sharing();
            int threads = Stretches.threads(on);
            int wanted = Math.max(Math.ceilDiv(lanes, most), Math.min(threads / groups, lanes / (2 * MIN_LANES)));
            CpuAttention kernel = new CpuAttention(heads, Stretches.atMost(wanted, lanes, 1), most);
            long products = (long) kernel.tiles.size() * heads.reach() * features;
            Stretches tasks =
                    Stretches.forThreads(on, groups * kernel.tiles.count(), (int) Math.ceilDiv(MIN_PRODUCTS, products));
            on.launch(Grid.of(tasks.count(), 1), item -> kernel.run(item, tasks));
        }
        CpuRepair.run(on, heads);
    }

    private void run(Item item, Stretches tasks) {
        Buffers buffers = new Buffers(
                item.sharedFloats(CELLS),
                item.sharedDoubles(CELLS),
                item.sharedFloats(KEYS * MAX_LANES),
                new double[MAX_LANES],
                new double[MAX_LANES],
                new double[MAX_LANES],
                new int[KEYS],
                new int[MAX_LANES],
                new int[MAX_LANES],
                new boolean[MAX_LANES]);
        int first = tasks.start(item.groupIndex());
        for (int task = first; task < first + tasks.length(item.groupIndex()); task++) {
            // Later causal queries see more keys, so they go first.
            int tile = tiles.count() - 1 - task % tiles.count();
            int head = task / tiles.count() * heads.sharing();
            new Tile(heads, heads.sight(head), buffers, pitch, head, tiles.start(tile), tiles.length(tile)).attend();
        }
    }

    /**
     * Each has a row of lanes, or one for each feature or key.
     *
     * @param weights a block of keys' scores, and then their weights
     * @param row what a step accumulates
     * @param origins the score whose weight is 1
     * @param keys the numbers of a block's keys, if a mask leaves gaps
     * @param laneQueries each lane's query
     * @param laneHeads each lane's head within the batch
     */
    @SuppressWarnings("ArrayRecordComponent")
    private record Buffers(
            float[] queries,
            double[] sums,
            float[] weights,
            double[] row,
            double[] origins,
            double[] totals,
            int[] keys,
            int[] laneQueries,
            int[] laneHeads,
            boolean[] seesAny) {}

    /** @param head the first of those that share the keys */
    private record Tile(Heads heads, Sight sight, Buffers buffers, int pitch, int head, int firstLane, int lanes) {
        void attend() {
            start();
            int end = sight.end(queryOf(lanes - 1));
            boolean hasMask = heads.rules().hasMask();
            boolean isFirst = true;
            for (int done = sight.first(queryOf(0)); done < end; ) {
                int first = done;
                int count = hasMask ? 0 : Math.min(KEYS, end - done);
                for (done += count; hasMask && done < end && count < KEYS; done++) {
                    buffers.keys[count] = done;
                    count += isSeen(done) ? 1 : 0;
                }
                IntUnaryOperator keys = i -> hasMask ? buffers.keys[i] : first + i;
                for (int key = 0; key < count; key++) {
                    score(keys.applyAsInt(key), key * pitch);
                }
                moveOrigins(keys, count, isFirst);
                for (int key = 0; key < count; key++) {
                    weigh(keys.applyAsInt(key), key * pitch);
                }
                for (int column = 0; column < heads.values().columns(); column++) {
                    addValues(keys, count, column);
                }
                isFirst = false;
            }
            finish();
        }

        private boolean isSeen(int key) {
            for (int lane = firstToSee(key); lane < lanes; lane++) {
                if (sight.ofHead(buffers.laneHeads[lane]).sees(buffers.laneQueries[lane], key)) {
                    return true;
                }
            }
            return false;
        }

        private int queryOf(int lane) {
            return (firstLane + lane) / heads.sharing();
        }

        private int headOf(int lane) {
            return head + (firstLane + lane) % heads.sharing();
        }

        private int firstToSee(int key) {
            return heads.rules().isCausal() ? Math.max(0, sight.firstQuery(key) * heads.sharing() - firstLane) : 0;
        }

        private void start() {
            for (int lane = 0; lane < lanes; lane++) {
                CpuRow query = CpuRow.ofQuery(heads.sight(headOf(lane)), heads.queries(), queryOf(lane));
                loops().set(buffers.queries, lane, query);
                // So low an origin still leaves a score of negative infinity a weight of zero.
                buffers.origins[lane] = -Float.MAX_VALUE;
                buffers.laneQueries[lane] = queryOf(lane);
                buffers.laneHeads[lane] = headOf(lane) % heads.heads();
                buffers.seesAny[lane] = !heads.rules().hasMask() && sight.end(queryOf(lane)) > 0;
                buffers.totals[lane] = 0;
            }
            for (int cell = 0; cell < heads.values().columns() * pitch; cell++) {
                buffers.sums[cell] = 0;
            }
        }

        private void score(int number, int cell) {
            CpuRow key = CpuRow.ofKeys(sight, heads.keys()).apply(number);
            int from = firstToSee(number);
            loops().multiply(buffers.row, 0, buffers.queries, from, key);
            for (int lane = from; lane < lanes; lane++) {
                buffers.weights[cell + lane] = CpuRepair.nanUnlessFinite((float) buffers.row[lane] * heads.scale());
            }
            if (heads.rules().hasLambdas() || (heads.rules().hasWindow() && number < sight.first(queryOf(lanes - 1)))) {
                for (int lane = from; lane < lanes; lane++) {
                    Sight own = sight.ofHead(buffers.laneHeads[lane]);
                    int query = buffers.laneQueries[lane];
                    boolean isVisible = own.sees(query, number);
                    buffers.seesAny[lane] |= isVisible;
                    buffers.weights[cell + lane] = isVisible
                            ? CpuRepair.changed(own, buffers.weights[cell + lane], query, number)
                            : Float.NEGATIVE_INFINITY;
                }
            }
        }

        private void moveOrigins(IntUnaryOperator keys, int count, boolean isFirst) {
            double[] highest = buffers.row;
            for (int lane = 0; lane < lanes; lane++) {
                highest[lane] = Double.NEGATIVE_INFINITY;
            }
            for (int key = 0; key < count; key++) {
                for (int lane = firstToSee(keys.applyAsInt(key)); lane < lanes; lane++) {
                    highest[lane] = Math.max(highest[lane], buffers.weights[key * pitch + lane]);
                }
            }
            for (int lane = 0; lane < lanes; lane++) {
                if (highest[lane] > buffers.origins[lane] + HEADROOM) {
                    if (!isFirst) {
                        shrink(lane, Math.exp(buffers.origins[lane] - highest[lane]));
                    }
                    buffers.origins[lane] = highest[lane];
                }
            }
        }

        private void shrink(int lane, double factor) {
            buffers.totals[lane] *= factor;
            for (int column = 0; column < heads.values().columns(); column++) {
                buffers.sums[column * pitch + lane] *= factor;
            }
        }

        private void weigh(int key, int cell) {
            float[] weights = buffers.weights;
            int from = firstToSee(key);
            for (int lane = from; lane < lanes; lane++) {
                weights[cell + lane] = FloatMath.exp(weights[cell + lane] - (float) buffers.origins[lane]);
            }
            for (int lane = from; lane < lanes; lane++) {
                buffers.totals[lane] += weights[cell + lane];
            }
        }

        private void addValues(IntUnaryOperator keys, int count, int column) {
            IntFunction<CpuRow> rows = CpuRow.ofKeys(sight, heads.values());
            Lanes.Terms values = key -> rows.apply(keys.applyAsInt(key)).get(column);
            for (int four = 0; four < count; four += TERMS) {
                boolean isFull = four + TERMS <= count;
                int seesAll = isFull ? firstToSee(keys.applyAsInt(four + TERMS - 1)) : lanes;
                if (isFull) {
                    loops().addFour(buffers.sums, column * pitch, buffers.weights, four, seesAll, values);
                }
                for (int key = four; seesAll > 0 && key < Math.min(four + TERMS, count); key++) {
                    float value = values.get(key);
                    for (int lane = firstToSee(keys.applyAsInt(key)); lane < seesAll; lane++) {
                        buffers.sums[column * pitch + lane] += value * buffers.weights[key * pitch + lane];
                    }
                }
            }
        }

        private Lanes loops() {
            return new Lanes(pitch, lanes);
        }

        private void finish() {
            for (int lane = 0; lane < lanes; lane++) {
                int own = headOf(lane);
                int query = queryOf(lane);
                double share = 1 / buffers.totals[lane];
                for (int column = 0; column < heads.values().columns(); column++) {
                    float mean = (float) (buffers.sums[column * pitch + lane] * share);
                    heads.store(own, query, column, buffers.seesAny[lane] ? mean : 0);
                }
                heads.storeLogSumExp(own, query, (float) (buffers.origins[lane] + Math.log(buffers.totals[lane])));
            }
        }
    }
}
