package dev.sugarcube.runtime.stream;

/** Decides when an allocation's memory goes back to its pool. */
public final class Lifetimes {
    private final DeviceLock lock;
    private long awaitedBytes;

    Lifetimes(DeviceLock lock) {
        this.lock = lock;
    }

    /** The memory that waiting for queued work would free. The caller holds the lock. */
    public long awaitedBytes() {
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

    /** Keeps an allocation alive and in place for a task that is being recorded. The caller holds the lock. */
    public void hold(Allocation allocation) {
        allocation.holds++;
    }

    /** Ends a hold. */
    public void release(Allocation allocation) {
        lock.lock();
        try {
            if (--allocation.holds == 0 && allocation.closed) {
                abandon(allocation);
            }
        } finally {
            lock.unlock();
        }
    }

    void unpin(Allocation allocation) {
        if (--allocation.pins > 0) {
            return;
        }
        // An array must not keep a stream reachable.
        allocation.queuedOn = null;
        if (allocation.isAwaitingRelease()) {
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
