package dev.sugarcube.kernels.attention.backward;

import dev.sugarcube.Comptime;
import dev.sugarcube.Grid;
import dev.sugarcube.Item;
import dev.sugarcube.Launcher;
import dev.sugarcube.kernels.attention.cpu.CpuRow;
import dev.sugarcube.kernels.attention.cpu.Lanes;
import dev.sugarcube.kernels.attention.heads.Heads;
import dev.sugarcube.kernels.attention.heads.Sight;
import dev.sugarcube.kernels.attention.heads.Walk;
import dev.sugarcube.kernels.common.Stretches;
import dev.sugarcube.kernels.product.Matrix;
import dev.sugarcube.kernels.types.ElementType;

/**
 * One gradient on a CPU. Each of its rows is a lane of every loop, so the other positions are single numbers that need no copying.
 *
 * @param tiles of the lanes of one head
 * @param pitch how far apart a buffer's rows are
 */
record CpuGradients(Side side, Stretches tiles, @Comptime int pitch) {
    private static final int MAX_LANES = 128;

    /** Lanes times features. */
    private static final int CELLS = 1 << 13;

    /** So many other positions are added at once. */
    private static final int BLOCK = 32;

    static boolean fits(Heads heads) {
        return features(heads) <= CELLS;
    }

    private static int features(Heads heads) {
        return Math.max(Math.max(heads.queries().columns(), heads.values().columns()), 1);
    }

    static void run(Launcher on, Side side) {
        int pitch = Math.min(MAX_LANES, Integer.highestOneBit(CELLS / features(side.heads())));
        Stretches tiles = new Stretches(side.target().rows(), pitch);
        CpuGradients kernel = new CpuGradients(side, tiles, pitch);
        Stretches tasks = Stretches.forThreads(on, side.owners() * tiles.count(), 1);
        on.launch(Grid.of(tasks.count(), 1), item -> kernel.run(item, tasks));
    }

    private void run(Item item, Stretches tasks) {
        Buffers buffers = new Buffers(
                item.sharedFloats(CELLS + Lanes.TERMS * MAX_LANES),
                item.sharedFloats(CELLS + Lanes.TERMS * MAX_LANES),
                item.sharedDoubles(CELLS),
                item.sharedFloats(BLOCK * MAX_LANES),
                new double[2 * MAX_LANES],
                new int[BLOCK]);
        int first = tasks.start(item.groupIndex());
        for (int task = first; task < first + tasks.length(item.groupIndex()); task++) {
            int tile = task % tiles.count();
            new Tile(side, buffers, new Lanes(pitch, tiles.length(tile)), tiles.start(tile))
                    .compute(task / tiles.count());
        }
    }

    /**
     * Each but the last has a row of lanes for each feature, or for each position of a block.
     *
     * @param products has two rows: of the scores, and of the weights' gradients
     * @param others the positions of a block
     */
    @SuppressWarnings("ArrayRecordComponent")
    private record Buffers(
            float[] scoring, float[] change, double[] sums, float[] factors, double[] products, int[] others) {}

    private record Tile(Side side, Buffers buffers, Lanes lanes, int top) {
        void compute(int owner) {
            Sight leading = side.sight(owner, 0);
            copy(leading, side.ownScoring(), buffers.scoring);
            if (!side.isOfValues()) {
                copy(leading, side.ownChange(), buffers.change);
            }
            for (int cell = 0; cell < side.target().columns() * lanes.pitch(); cell++) {
                buffers.sums[cell] = 0;
            }
            Walk range = side.tiles(lanes.pitch(), 1).inRange(leading, top / lanes.pitch());
            for (int member = 0; member < side.members(); member++) {
                Sight sight = side.sight(owner, member);
                for (int step = 0; step < range.steps(); ) {
                    int count = 0;
                    for (; step < range.steps() && count < BLOCK; step++) {
                        if (isSeen(sight, range.tile(step))) {
                            findFactors(sight, range.tile(step), count * lanes.pitch());
                            buffers.others[count++] = range.tile(step);
                        }
                    }
                    mix(sight, count);
                }
            }
            store(leading);
        }

        private void copy(Sight sight, Matrix matrix, float[] into) {
            for (int lane = 0; lane < lanes.count(); lane++) {
                lanes.set(into, lane, CpuRow.at(matrix, side.ownStart(sight, matrix, top + lane)));
            }
        }

        private boolean isSeen(Sight sight, int other) {
            for (int lane = 0; lane < lanes.count(); lane++) {
                if (side.sees(sight, top + lane, other)) {
                    return true;
                }
            }
            return false;
        }

        private void findFactors(Sight sight, int other, int cell) {
            double[] products = buffers.products;
            lanes.multiply(products, 0, buffers.scoring, 0, row(sight, side.otherScoring(), other));
            if (!side.isOfValues()) {
                lanes.multiply(products, MAX_LANES, buffers.change, 0, row(sight, side.otherChange(), other));
            }
            for (int lane = 0; lane < lanes.count(); lane++) {
                buffers.factors[cell + lane] = side.sees(sight, top + lane, other)
                        ? side.factor(
                                sight, top + lane, other, (float) products[lane], (float) products[MAX_LANES + lane])
                        : 0;
            }
        }

        private CpuRow row(Sight sight, Matrix matrix, int other) {
            return CpuRow.at(matrix, side.otherStart(sight, matrix, other));
        }

        private void mix(Sight sight, int count) {
            for (int cell = count * lanes.pitch();
                    cell < (count + Lanes.TERMS - 1) / Lanes.TERMS * Lanes.TERMS * lanes.pitch();
                    cell++) {
                buffers.factors[cell] = 0;
            }
            for (int column = 0; column < side.target().columns(); column++) {
                int feature = column;
                Lanes.Terms elements = i ->
                        Side.tamed(row(sight, side.mixed(), buffers.others[i]).get(feature));
                for (int four = 0; four < count; four += Lanes.TERMS) {
                    lanes.addFour(buffers.sums, column * lanes.pitch(), buffers.factors, four, 0, elements);
                }
            }
        }

        private void store(Sight sight) {
            Matrix target = side.target();
            float squares = 0;
            for (int lane = 0; lane < lanes.count(); lane++) {
                int start = side.ownStart(sight, target, top + lane);
                for (int column = 0; column < target.columns(); column++) {
                    float sum = (float) (buffers.sums[column * lanes.pitch() + lane] * side.scale());
                    ElementType.store(target.array(), start + column * target.columnStride(), sum);
                    squares += sum * sum;
                }
            }
            side.terms().report(squares);
        }
    }
}
