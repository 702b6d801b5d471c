package dev.sugarcube.kernels.histogram;

import dev.sugarcube.kernels.common.Line;
import dev.sugarcube.kernels.common.Stretches;

/**
 * Finds even bins on a CPU. A loop that vectorises estimates each value's place, and only a value that is next to an edge
 * takes the exact tests.
 *
 * @param estimate gives a value's bin and so many bits of its fraction, less than one of the last of them off
 */
record CpuEvenBins(Line.Source<Integer> estimate, int fractionBits, Line.Source<Integer> exact)
        implements CpuHistogram.Finder {
    /** The few roundings of floats change a number of so many bits by less than one. */
    private static final int SOUND_BITS = 20;

    private static final int BLOCK = 1 << 10;

    /** It has all bits set. */
    private static final int IN_DOUBT = -1;

    private static final class Count {
        int value;
    }

    static int fractionBitsFor(int bins) {
        return Math.max(0, SOUND_BITS - (Integer.SIZE - Integer.numberOfLeadingZeros(bins)));
    }

    @Override
    public void forEachBin(int start, int length, CpuHistogram.Action action) {
        int[] bins = new int[BLOCK];
        int[] doubtful = new int[BLOCK];
        int fractions = (1 << fractionBits) - 1;
        Stretches blocks = new Stretches(length, BLOCK);
        for (int block = 0; block < blocks.count(); block++) {
            int first = start + blocks.start(block);
            int count = blocks.length(block);
            for (int i = 0; i < count; i++) {
                int place = estimate.at(first + i, first + i);
                int isAtEdge = (((place + 1) & fractions) - 2) >> (Integer.SIZE - 1);
                bins[i] = (place >> fractionBits) | isAtEdge;
            }
            // HotSpot keeps this loop's few values in registers only if the exact tests are outside it.
            Count doubts = new Count();
            CpuHistogram.inTurns(0, count, (table, i) -> {
                if (bins[i] != IN_DOUBT) {
                    action.accept(table, bins[i]);
                } else {
                    doubtful[doubts.value++] = first + i;
                }
            });
            for (int i = 0; i < doubts.value; i++) {
                action.accept(0, exact.at(doubtful[i], doubtful[i]));
            }
        }
    }
}
