package dev.sugarcube.runtime.stream;

/** Decides when an allocation's memory goes back to its pool. Guarded by the device's lock. */
final class Lifetimes {
    private long awaitedBytes;

    /** The memory that waiting for queued work would free. */
    long awaitedBytes() {
        return awaitedBytes;
    }

    void close(Allocation allocation) {
        if (!allocation.closed) {
            allocation.closed = true;
            if (allocation.holds == 0) {
                abandon(allocation);
            }
        }
    }

    void letGo(Allocation allocation) {
        if (--allocation.holds == 0 && allocation.closed) {
            abandon(allocation);
        }
    }

    void unpin(Allocation allocation) {
        if (--allocation.pins > 0) {
            return;
        }
        // An array must not keep a stream reachable.
        allocation.queuedOn = null;
        if (allocation.isLeaving()) {
            awaitedBytes -= allocation.bytes();
            allocation.release();
        }
    }

    private void abandon(Allocation allocation) {
        awaitedBytes += allocation.bytes();
        allocation.pins++;
        unpin(allocation);
    }
}
