package dev.sugarcube.runtime.pool;

import dev.sugarcube.driver.Span;
import org.jspecify.annotations.Nullable;

/** Memory that a pool has handed out. It starts at a multiple of {@link #ALIGNMENT}. Guarded by the device's lock. */
public final class Block {
    /** Meets every driver's demands on the offset of a binding or a copy. */
    public static final int ALIGNMENT = 256;

    static final long NO_ARRAY = -1;

    final Page page;
    private final Span span;

    /** The neighbours in a shared page. */
    @Nullable
    Block previous;

    @Nullable
    Block next;

    /** The neighbours in a list of {@link FreeLists}. */
    @Nullable
    Block previousFree;

    @Nullable
    Block nextFree;

    /** Whether the gap after this block is in such a list. */
    boolean isListed;

    @Nullable
    Relocatable occupant;

    /** The size of the array that the usage report counts for this block. */
    long arrayBytes = NO_ARRAY;

    Block(Page page, long offset, long bytes) {
        this.page = page;
        this.span = new Span(page.storage, offset, bytes);
    }

    static long align(long bytes) {
        return Math.ceilDiv(Math.max(bytes, 1), ALIGNMENT) * ALIGNMENT;
    }

    public Span span() {
        return span;
    }

    /** A block that has no occupant never moves. */
    public void assignTo(Relocatable occupant) {
        this.occupant = occupant;
    }

    long end() {
        return span.offset() + span.bytes();
    }

    /** The free bytes between this block and the next. */
    long gap() {
        return (next == null ? page.bytes : next.span.offset()) - end();
    }

    /** Without the lock this is a guess. */
    public boolean isAloneInPage() {
        return page.usedBytes <= span.bytes();
    }

    /** Gives the memory back, once. */
    public void release() {
        page.pool.pages.uncount(this);
        page.pool.giveBack(this);
    }
}
