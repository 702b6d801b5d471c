package dev.sugarcube.runtime.stream;

import dev.sugarcube.SugarcubeException;
import dev.sugarcube.driver.Span;
import dev.sugarcube.runtime.memory.Block;
import org.jspecify.annotations.Nullable;

/** The memory behind an array and its slices, with all that the scheduler knows of it. Guarded by the device's lock. */
public final class Allocation {
    private final Span span;
    private final @Nullable Block block;

    /** The tasks that are queued, and the stream that they are on; null if they are on several. */
    final Footprint queued = new Footprint();

    @Nullable
    TaskStream queuedOn;

    /** The commands since the last barrier. */
    final Footprint unordered = new Footprint();

    /** The bytes from here on must read as zeros, and have not been cleared yet. */
    long unclearedFrom;

    @Nullable
    Marks marks;

    /** The unfinished tasks and native handles that keep the memory from being reused. */
    int pins;

    boolean closed;

    boolean missedWrite;

    /** Memory from a pool, which goes back there once it is closed and nothing pins it. */
    public Allocation(Block block, long bytes, boolean zeroed) {
        this.span = block.span().slice(0, bytes);
        this.block = block;
        this.unclearedFrom = zeroed ? 0 : bytes;
    }

    /** Memory that someone else owns. */
    public Allocation(Span span) {
        this.span = span;
        this.block = null;
        this.unclearedFrom = span.bytes();
    }

    public Span span() {
        return span;
    }

    /** Whether the driver has ever refused work that would have written here. This is known before any mark is. */
    public boolean hasMissedWrite() {
        return missedWrite;
    }

    public static SugarcubeException closedError() {
        return new SugarcubeException("The array is closed.\nFix: close an array only after its last use is queued.");
    }

    void release() {
        if (block != null) {
            block.release();
        }
    }
}
