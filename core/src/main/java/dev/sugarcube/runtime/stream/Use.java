package dev.sugarcube.runtime.stream;

import dev.sugarcube.driver.Span;

/**
 * What a task does to a byte range of an allocation. One that neither reads nor writes only keeps it from being freed.
 *
 * @param overwrites whether, unless the task fails, every byte is written and none is read
 */
public record Use(Allocation allocation, long start, long end, boolean reads, boolean writes, boolean overwrites) {
    public static Use reading(Allocation allocation, long start, long end) {
        return new Use(allocation, start, end, true, false, false);
    }

    public static Use overwriting(Allocation allocation, long start, long end) {
        return new Use(allocation, start, end, false, true, true);
    }

    /** Touches nothing, but declares the contents to be of no interest, which clears their marks. */
    public static Use discarding(Allocation allocation) {
        return new Use(allocation, 0, allocation.bytes(), false, false, true);
    }

    /** A hint that needs no lock. It is true for any mark that the calling thread has been told of. */
    public boolean mayBeMarked() {
        return allocation.marks != null;
    }

    public long bytes() {
        return end - start;
    }

    /** See {@link Allocation#span}. */
    public Span span() {
        return allocation.span().slice(start, bytes());
    }
}
