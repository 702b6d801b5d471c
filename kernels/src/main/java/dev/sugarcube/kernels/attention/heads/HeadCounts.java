package dev.sugarcube.kernels.attention.heads;

import dev.sugarcube.kernels.common.Divisor;

/**
 * How the heads of the queries are numbered across the batch, and which head of the keys each has.
 *
 * @param sharing how many neighbouring heads of the queries share one of the keys and values
 */
public record HeadCounts(int batches, int heads, int keyHeads, Divisor perBatch, Divisor sharing) {
    public static HeadCounts of(int batches, int heads, int keyHeads) {
        return new HeadCounts(
                batches,
                heads,
                keyHeads,
                Divisor.of(Math.max(heads, 1)),
                Divisor.of(heads == 0 ? 1 : heads / keyHeads));
    }

    /** Takes one of all the heads. */
    public int batchOf(int head) {
        return Sight.clamp(perBatch.quotient(head), batches);
    }

    public int withinBatch(int head) {
        return perBatch.remainder(head);
    }

    /** Takes a head within its batch. */
    public int keyHeadOf(int head) {
        return Sight.clamp(sharing.quotient(head), keyHeads);
    }
}
