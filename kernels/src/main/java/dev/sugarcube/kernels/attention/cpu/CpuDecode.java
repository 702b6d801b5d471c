package dev.sugarcube.kernels.attention.cpu;

import dev.sugarcube.Comptime;
import dev.sugarcube.DoubleArray;
import dev.sugarcube.FloatMath;
import dev.sugarcube.Launcher;
import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.attention.heads.Heads;
import dev.sugarcube.kernels.attention.heads.Scores;
import dev.sugarcube.kernels.attention.heads.Sight;
import dev.sugarcube.kernels.common.Registers;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.common.Stretches;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;

/**
 * Attention on a CPU, for a few queries. An item takes one query and a stretch of the keys, and the stretches are then
 * merged.
 *
 * @param isDense whether the features of queries, keys and values are all neighbours in memory
 */
record CpuDecode(Heads heads, Stretches stretches, @Comptime boolean isDense) {
    /** For each stretch of one query: its highest score, its total weight, how many keys it sees, and its weighted sums. */
    private interface Partials {
        double get(int index);

        void set(int index, double value);
    }

    @SuppressWarnings("ArrayRecordComponent")
    private record Local(double[] cells) implements Partials {
        @Override
        public double get(int index) {
            return cells[index];
        }

        @Override
        public void set(int index, double value) {
            cells[index] = value;
        }
    }

    private record InScratch(DoubleArray array, int start) implements Partials {
        @Override
        public double get(int index) {
            return array.get(start + index);
        }

        @Override
        public void set(int index, double value) {
            array.set(start + index, value);
        }
    }

    private static final int MAX_LOCAL_COLUMNS = 256;

    private static final int HIGHEST = 0;
    private static final int TOTAL = 1;
    private static final int SEEN = 2;
    private static final int SUMS = 3;

    private static final int BLOCK = 256;

    /** The keys are cut until there are about so many items. */
    private static final int ITEMS = 256;

    /**
     * So many keys are taken together, one from each quarter of a block. No sum then waits for itself, and memory is still
     * read in long runs, which the CPU prefetches.
     */
    private static final int TERMS = 4;

    static void run(Launcher on, Heads heads) {
        int lines = heads.count() * heads.queries().rows();
        Stretches stretches = Stretches.atMost(Math.ceilDiv(ITEMS, lines), heads.reach(), BLOCK);
        boolean isDense = heads.queries().columnStride() == 1
                && heads.keys().columnStride() == 1
                && heads.values().columnStride() == 1;
        CpuDecode decode = new CpuDecode(heads, stretches, isDense);
        if (stretches.count() == 1 && heads.out().columns() <= MAX_LOCAL_COLUMNS) {
            on.forEach(lines, line -> {
                Partials partials = new Local(new double[SUMS + MAX_LOCAL_COLUMNS]);
                decode.attend(line, 0, partials);
                decode.merge(line, 1, partials);
            });
            return;
        }
        try (Scratch scratch = new Scratch(on)) {
            int each = decode.partialOf(stretches.count());
            DoubleArray array = scratch.doubles((long) lines * each);
            // Neighbouring items share their keys.
            on.forEach(
                    lines,
                    stretches.count(),
                    (line, stretch) -> decode.attend(line, stretch, new InScratch(array, line * each)));
            on.forEach(lines, line -> decode.merge(line, stretches.count(), new InScratch(array, line * each)));
        }
    }

    private int partialOf(int stretch) {
        return stretch * (SUMS + heads.out().columns());
    }

    private void attend(int line, int stretch, Partials partials) {
        int head = line / heads.queries().rows();
        int query = line % heads.queries().rows();
        int partial = partialOf(stretch);
        for (int column = 0; column < heads.out().columns(); column++) {
            partials.set(partial + SUMS + column, 0);
        }
        Sight sight = heads.sight(head);
        IntFunction<CpuRow> valueRows = CpuRow.ofKeys(sight, heads.values());
        float[] weights = new float[BLOCK];
        int[] listed = new int[heads.rules().hasMask() ? BLOCK : 1];
        // So low a score still leaves one of negative infinity a weight of zero.
        float highest = -Float.MAX_VALUE;
        double total = 0;
        int seen = 0;
        int start = sight.first(query);
        int end = start + Math.min(stretches.start(stretch) + stretches.length(stretch), sight.end(query) - start);
        for (int done = start + Math.min(stretches.start(stretch), end - start); done < end; ) {
            int first = done;
            int count = heads.rules().hasMask() ? 0 : Math.min(BLOCK, end - first);
            for (done += count; heads.rules().hasMask() && done < end && count < BLOCK; done++) {
                listed[count] = done;
                count += sight.passes(query, done) ? 1 : 0;
            }
            IntUnaryOperator keys = i -> heads.rules().hasMask() ? listed[i] : first + i;
            float before = highest;
            highest = Math.max(highest, score(sight, query, keys, count, weights));
            if (total > 0 && highest > before) {
                double factor = Math.exp((double) before - highest);
                total *= factor;
                for (int column = 0; column < heads.out().columns(); column++) {
                    partials.set(partial + SUMS + column, partials.get(partial + SUMS + column) * factor);
                }
            }
            for (int key = 0; key < count; key++) {
                weights[key] = FloatMath.exp(weights[key] - highest);
                total += weights[key];
            }
            IntFunction<CpuRow> values = i -> valueRows.apply(keys.applyAsInt(i));
            int quarter = count / TERMS;
            for (int key = 0; key < quarter; key++) {
                addValues(values, key, TERMS, quarter, weights, partials, partial + SUMS);
            }
            for (int key = quarter * TERMS; key < count; key++) {
                addValues(values, key, 1, 0, weights, partials, partial + SUMS);
            }
            seen += count;
        }
        partials.set(partial + HIGHEST, highest);
        partials.set(partial + TOTAL, total);
        partials.set(partial + SEEN, seen);
    }

    /** Gives the highest. Past the last key, that one is scored again. */
    private float score(Sight sight, int number, IntUnaryOperator numbers, int count, float[] scores) {
        CpuRow query = CpuRow.ofQuery(sight, heads.queries(), number).dense(isDense);
        float highest = Float.NEGATIVE_INFINITY;
        IntFunction<CpuRow> rows = CpuRow.ofKeys(sight, heads.keys());
        int quarter = (count + TERMS - 1) / TERMS;
        for (int done = 0; done < quarter; done++) {
            int start = done;
            IntUnaryOperator key = slot -> numbers.applyAsInt(Math.min(start + slot * quarter, count - 1));
            Registers<CpuRow> keys = Registers.generate(
                    TERMS, slot -> rows.apply(key.applyAsInt(slot)).dense(isDense));
            Registers<Float> sums = Registers.generate(TERMS, _ -> 0f);
            for (int feature = 0; feature < query.length(); feature++) {
                float factor = query.get(feature);
                for (@Unroll int slot = 0; slot < TERMS; slot++) {
                    sums.set(slot, Math.fma(factor, keys.get(slot).get(feature), sums.get(slot)));
                }
            }
            for (@Unroll int slot = 0; slot < TERMS; slot++) {
                float score = CpuRepair.nanUnlessFinite(sums.get(slot) * heads.scale());
                scores[done + slot * quarter] = CpuRepair.changed(sight, score, number, key.applyAsInt(slot));
                highest = Scores.higher(highest, scores[done + slot * quarter]);
            }
        }
        return highest;
    }

    private void addValues(
            IntFunction<CpuRow> rows, int key, int terms, int step, float[] weights, Partials partials, int sums) {
        Registers<CpuRow> values =
                Registers.generate(terms, term -> rows.apply(key + term * step).dense(isDense));
        Registers<Float> factors = Registers.generate(terms, term -> weights[key + term * step]);
        for (int column = 0; column < heads.out().columns(); column++) {
            float sum = factors.get(0) * values.get(0).get(column);
            for (@Unroll int term = 1; term < terms; term++) {
                sum = Math.fma(factors.get(term), values.get(term).get(column), sum);
            }
            partials.set(sums + column, partials.get(sums + column) + sum);
        }
    }

    private void merge(int line, int count, Partials partials) {
        double highest = Double.NEGATIVE_INFINITY;
        boolean seesAny = false;
        for (int stretch = 0; stretch < count; stretch++) {
            seesAny |= partials.get(partialOf(stretch) + SEEN) > 0;
            highest = Math.max(highest, partials.get(partialOf(stretch) + HIGHEST));
        }
        for (int stretch = 0; stretch < count && count > 1; stretch++) {
            double factor = Math.exp(partials.get(partialOf(stretch) + HIGHEST) - highest);
            for (int cell = TOTAL; cell < partialOf(1); cell++) {
                partials.set(
                        cell,
                        (stretch == 0 ? 0 : partials.get(cell)) + factor * partials.get(partialOf(stretch) + cell));
            }
        }
        int query = line % heads.queries().rows();
        double share = 1 / partials.get(TOTAL);
        for (int column = 0; column < heads.out().columns(); column++) {
            float mean = !seesAny ? 0 : (float) (partials.get(SUMS + column) * share);
            heads.store(line / heads.queries().rows(), query, column, mean);
        }
        heads.storeLogSumExp(line / heads.queries().rows(), query, (float) (highest + Math.log(partials.get(TOTAL))));
    }
}
