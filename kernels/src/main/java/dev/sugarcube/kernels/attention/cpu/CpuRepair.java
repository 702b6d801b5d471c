package dev.sugarcube.kernels.attention.cpu;

import dev.sugarcube.Launcher;
import dev.sugarcube.kernels.attention.heads.Heads;
import dev.sugarcube.kernels.attention.heads.Sight;

/**
 * Computes again, by the formula in doubles, the outputs that a CPU's kernels have left infinite or NaN. They do that
 * wherever their result could be wrong.
 */
record CpuRepair(Heads heads, Sight sight, int head, int query) {
    private static final int COLUMNS = 128;

    /** A score of negative infinity may have overflowed on its way, so it must not pass for a weight of zero. */
    static float nanUnlessFinite(float score) {
        return score + score * 0;
    }

    /** The user's function of a score that {@link #nanUnlessFinite} has seen. It must not make a number of an overflow. */
    static float changed(Sight sight, float score, int query, int key) {
        return Float.isNaN(score) ? score : sight.changed(score, query, key);
    }

    static void run(Launcher on, Heads heads) {
        // Unlike the launch before it, this one overwrites only some of the output.
        on.overwriting().forEach(heads.queries().rows(), heads.count(), (query, head) -> {
            new CpuRepair(heads, heads.sight(head), head, query).repair();
            heads.requireLength(head);
        });
    }

    private void repair() {
        int columns = heads.out().columns();
        for (int column = 0; column < columns; column++) {
            if (!Float.isFinite(heads.load(head, query, column))) {
                int count = Math.min(COLUMNS, columns - column);
                attend(column, count);
                column += count - 1;
            }
        }
    }

    private void attend(int firstColumn, int count) {
        double highest = Double.NEGATIVE_INFINITY;
        for (int key = sight.first(query); key < sight.end(query); key++) {
            if (sight.passes(query, key)) {
                highest = Math.max(highest, score(key));
            }
        }
        double[] sums = new double[COLUMNS];
        double total = 0;
        for (int key = sight.first(query); key < sight.end(query); key++) {
            if (!sight.passes(query, key)) {
                continue;
            }
            double weight = Math.exp(score(key) - highest);
            total += weight;
            CpuRow values = CpuRow.ofKeys(sight, heads.values()).apply(key);
            for (int i = 0; i < count; i++) {
                sums[i] += weight * values.get(firstColumn + i);
            }
        }
        for (int i = 0; i < count; i++) {
            heads.store(head, query, firstColumn + i, (float) (sums[i] / total));
        }
        if (firstColumn == 0) {
            heads.storeLogSumExp(head, query, saturated(highest + Math.log(total)));
        }
    }

    private double score(int number) {
        CpuRow asked = CpuRow.ofQuery(sight, heads.queries(), query);
        CpuRow key = CpuRow.ofKeys(sight, heads.keys()).apply(number);
        double sum = 0;
        for (int feature = 0; feature < key.length(); feature++) {
            sum += (double) asked.get(feature) * key.get(feature);
        }
        double score = sum * heads.scale();
        return heads.rules().changesScores() ? sight.changed(saturated(score), query, number) : score;
    }

    /** The nearest float that is as finite. */
    private static float saturated(double value) {
        return (float) (Double.isFinite(value) ? Math.max(Math.min(value, Float.MAX_VALUE), -Float.MAX_VALUE) : value);
    }
}
