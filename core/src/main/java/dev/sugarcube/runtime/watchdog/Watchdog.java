package dev.sugarcube.runtime.watchdog;

/** The part of a system that resets a GPU once a submission has run for so long, and the times that keep clear of it. */
record Watchdog(int millis) {
    /** Windows's default. */
    static final int USUAL_MILLIS = 2000;

    private static final long NANOS_PER_MILLI = 1_000_000;

    long limitNanos() {
        return millis * NANOS_PER_MILLI;
    }

    /** What a submission aims at. The margin is for wrong estimates, and for the systems that are less patient. */
    long targetNanos() {
        return limitNanos() / 20;
    }

    /** How many groups of a kernel are trusted before any has been timed: about what the smallest GPUs run at once. */
    long firstGroups(int groupSize, boolean loops) {
        long invocations = millis * (loops ? 2L : 2048L);
        return Math.ceilDiv(invocations, groupSize);
    }
}
