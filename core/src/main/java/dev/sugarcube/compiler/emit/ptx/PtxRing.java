package dev.sugarcube.compiler.emit.ptx;

import org.jspecify.annotations.Nullable;

/** A ring of stages that asynchronous copies fill, as one role sees it. Every thread counts the turns in its own registers. */
interface PtxRing {
    interface Copies {
        /**
         * Appends the copy of one of a stage's boxes.
         *
         * @param barrier the operand of the stage's barrier
         * @param groups the mask of the cluster's groups that get the box; null without multicast
         */
        void append(int box, String barrier, @Nullable String groups);
    }

    /** Returns the register with the number of the stage that is filled first. */
    String open(int arrivals);

    void fill(int boxes, int bytes, Copies copies);

    /** Counts the item's {@code cp.async} so far towards the next filling. */
    default void arrive() {
        throw PtxOperators.notLowered("an arrival at a producer's ring");
    }

    default void await() {}

    /** Gives up the stages that were awaited, but for so many of the latest. */
    default void release(int kept) {}

    /** Waits for the copies in flight, which must not outlive their group's memory. */
    default void close() {}
}
