package dev.sugarcube.runtime.stream;

/**
 * The smallest byte ranges of an allocation that cover what some tasks read, and what they write. It holds for one epoch,
 * and is empty in any other.
 */
final class AccessBounds {
    private long epoch = -1;
    private long readStart;
    private long readEnd;
    private long writeStart;
    private long writeEnd;

    boolean isIn(long current) {
        return epoch == current;
    }

    boolean conflicts(long current, Use use) {
        return epoch == current
                && ((use.start() < writeEnd && writeStart < use.end() && (use.reads() || use.writes()))
                        || (use.start() < readEnd && readStart < use.end() && use.writes()));
    }

    void add(long current, Use use) {
        if (epoch != current) {
            epoch = current;
            readStart = Long.MAX_VALUE;
            writeStart = Long.MAX_VALUE;
            readEnd = 0;
            writeEnd = 0;
        }
        if (use.writes()) {
            writeStart = Math.min(writeStart, use.start());
            writeEnd = Math.max(writeEnd, use.end());
        } else if (use.reads()) {
            readStart = Math.min(readStart, use.start());
            readEnd = Math.max(readEnd, use.end());
        }
    }
}
