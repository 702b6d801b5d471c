package dev.sugarcube.runtime.watchdog;

/** How long the groups of a kernel take, in launches of about one size. Guarded by the device's lock. */
final class KernelTiming {
    /** A slice is at most so many times the one that was timed, whose groups may have been quicker than the rest. */
    private static final int MAX_GROWTH = 8;

    final String kernel;
    private final Watchdog watchdog;
    private final long firstGroups;
    private double nanosPerGroup;
    private long quickestNanos = Long.MAX_VALUE;

    /** Until they have been timed, the first groups count as a whole submission. */
    KernelTiming(String kernel, Watchdog watchdog, long firstGroups) {
        this.kernel = kernel;
        this.watchdog = watchdog;
        this.firstGroups = firstGroups;
        this.nanosPerGroup = (double) watchdog.targetNanos() / firstGroups;
    }

    long nanos(long groups) {
        return (long) (nanosPerGroup * groups);
    }

    /** The most groups for one submission. Fewer than the first would leave the GPU idle, and end no sooner. */
    long sliceGroups() {
        return Math.max(firstGroups, (long) (sliceNanos() / nanosPerGroup));
    }

    /** Where one item alone takes longer than the target, slices still grow until they fill the GPU. */
    private long sliceNanos() {
        long unavoidable = quickestNanos == Long.MAX_VALUE ? 0 : quickestNanos + quickestNanos / 2;
        return Math.clamp(unavoidable, watchdog.targetNanos(), watchdog.limitNanos() / 2);
    }

    /**
     * Takes note of a submission with whole launches of so many groups in all.
     *
     * @param overran whether it took longer than estimated, for which any of its kernels may be to blame
     */
    void timedWhole(long groups, long nanos, boolean overran) {
        quickestNanos = Math.min(quickestNanos, nanos);
        double atMost = (double) nanos / groups;
        nanosPerGroup = overran ? atMost : Math.min(nanosPerGroup, atMost);
    }

    /** @param isRest whether it is only what was left of a launch, which may be too little to fill the GPU */
    void timedSlice(long groups, long nanos, boolean isRest) {
        quickestNanos = Math.min(quickestNanos, nanos);
        double atMost = (double) Math.max(nanos, sliceNanos() / MAX_GROWTH) / groups;
        nanosPerGroup = isRest && nanos <= sliceNanos() ? Math.min(nanosPerGroup, atMost) : atMost;
    }
}
