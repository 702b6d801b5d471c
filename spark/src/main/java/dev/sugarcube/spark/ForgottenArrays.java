package dev.sugarcube.spark;

import java.util.function.LongSupplier;

/**
 * Frees the arrays that batch functions leave open, before they fill a GPU that other processes may share. They cannot
 * simply be closed, since a function may keep some for later batches, and only the garbage collector can tell which. It
 * has no reason to run by itself: such arrays are tiny on the heap, and batches make next to no garbage.
 */
final class ForgottenArrays {
    /** How much may be forgotten before a collection is worth its pause. */
    static final long SLACK_BYTES = 256 << 20;

    /** Other tasks' batches come and go, so what counts is the least that is in use over this many. */
    static final int BATCHES_PER_READING = 8;

    /** Collections take at most a tenth of the time. */
    private static final int REST_PER_PAUSE = 9;

    private final LongSupplier usedBytes;
    private final Runnable collector;
    private long limit = SLACK_BYTES;
    private long least = Long.MAX_VALUE;
    private long batches;
    private long restsUntil = System.nanoTime();
    private boolean hasJustCollected;

    ForgottenArrays(LongSupplier usedBytes, Runnable collector) {
        this.usedBytes = usedBytes;
        this.collector = collector;
    }

    synchronized void beforeBatch() {
        least = Math.min(least, usedBytes.getAsLong());
        if (++batches % BATCHES_PER_READING != 0) {
            return;
        }
        long now = System.nanoTime();
        if (hasJustCollected) {
            // What has survived is kept on purpose.
            limit = Math.max(limit, least + SLACK_BYTES);
            hasJustCollected = false;
        } else if (least > limit && now - restsUntil >= 0) {
            collector.run();
            long end = System.nanoTime();
            restsUntil = end + REST_PER_PAUSE * (end - now);
            hasJustCollected = true;
        }
        least = Long.MAX_VALUE;
    }
}
