package dev.sugarcube.runtime.stream;

import dev.sugarcube.SugarcubeException;
import dev.sugarcube.driver.Hazards;
import dev.sugarcube.driver.Span;
import dev.sugarcube.runtime.fault.FailedRanges;
import dev.sugarcube.runtime.pool.Block;
import dev.sugarcube.runtime.pool.Relocatable;
import org.jspecify.annotations.Nullable;

/** The memory behind an array and its slices, with all that the scheduler knows of it. Guarded by the device's lock. */
public final class Allocation implements Relocatable {
    private final long bytes;
    private Span span;
    private @Nullable Block block;
    private boolean isBorrowed;

    /** The tasks that are queued, and the stream that they are on; null if they are on several. */
    final AccessBounds queued = new AccessBounds();

    @Nullable
    TaskStream queuedOn;

    private @Nullable Hazards<BarrierPlacer.Step> hazards;

    /** The bytes from here on must read as zeros, and have not been cleared yet. */
    long unclearedFrom;

    @Nullable
    FailedRanges marks;

    private int paramBits;

    /** The unfinished tasks, which keep the memory from being reused. */
    int pins;

    /** How many tasks that write it have been queued so far. */
    int writesQueued;

    /** The graphs and native handles, which also keep it in place. */
    int holds;

    /** The relocation that is copying it. */
    @Nullable
    Task move;

    boolean closed;

    boolean missedWrite;

    private boolean outlivedTrial;

    /** Memory from a pool, which goes back there once it is closed and nothing needs it. The caller holds the lock. */
    public static Allocation in(Block block, long bytes, boolean zeroed) {
        Allocation allocation = new Allocation(block, bytes, zeroed);
        block.assignTo(allocation);
        return allocation;
    }

    private Allocation(Block block, long bytes, boolean zeroed) {
        this.span = block.span().slice(0, bytes);
        this.bytes = bytes;
        this.block = block;
        this.unclearedFrom = zeroed ? 0 : bytes;
    }

    /** Memory that someone else owns. */
    public Allocation(Span span) {
        this.span = span;
        this.bytes = span.bytes();
        this.block = null;
        this.unclearedFrom = span.bytes();
    }

    /** Another library's memory, from the start of its storage, which is closed when nothing needs it. */
    public static Allocation borrowed(Span span) {
        Allocation allocation = new Allocation(new Span(span.storage(), 0, span.offset() + span.bytes()));
        allocation.isBorrowed = true;
        return allocation;
    }

    public boolean isBorrowed() {
        return isBorrowed;
    }

    /** Whether its release may call the driver. Without the lock this is a guess. */
    public boolean mayFreeStorage() {
        Block known = block;
        return known == null || known.isAloneInPage();
    }

    public long bytes() {
        return bytes;
    }

    /** Where the memory lies for now. That stays so while a task is being encoded, and while it is held. */
    public Span span() {
        return span;
    }

    @Override
    public boolean canMove() {
        return holds == 0;
    }

    @Override
    public boolean isAwaitingRelease() {
        return closed && holds == 0;
    }

    @Override
    public void moveTo(Block next) {
        span = next.span().slice(0, bytes);
        block = next;
    }

    /** What a relocation must copy. Zeros that have not been cleared yet are cleared in the new place. */
    public Use contents() {
        return Use.reading(this, 0, unclearedFrom);
    }

    /** Has new tasks wait for the relocation that is copying this, or for none. */
    public void setMove(@Nullable Task relocation) {
        move = relocation;
    }

    /** For the cell of a parameter, what it held when the task that is being settled ran. */
    public int paramBits() {
        return paramBits;
    }

    public void setParamBits(int bits) {
        paramBits = bits;
    }

    public int writesQueued() {
        return writesQueued;
    }

    public boolean isClosed() {
        return closed;
    }

    /** Whether the driver has ever refused work that would have written here. This is known before any mark is. */
    public boolean hasMissedWrite() {
        return missedWrite;
    }

    /** Takes note that it is about to be closed because the trial that made it is over. */
    public void endTrial() {
        outlivedTrial = !closed;
    }

    public SugarcubeException closedError() {
        if (outlivedTrial) {
            return new SugarcubeException(
                    "The array was made while a Tuner tried a candidate, and ended with that trial."
                            + "\nFix: make the arrays that you keep before calling run.");
        }
        return new SugarcubeException("The array is closed.\nFix: close an array only after its last use is queued.");
    }

    void release() {
        if (block != null) {
            block.release();
        } else if (isBorrowed) {
            span.storage().close();
        }
    }

    /** The accesses that were encoded for the device's queue. */
    Hazards<BarrierPlacer.Step> hazards() {
        if (hazards == null) {
            hazards = new Hazards<>();
        }
        return hazards;
    }
}
