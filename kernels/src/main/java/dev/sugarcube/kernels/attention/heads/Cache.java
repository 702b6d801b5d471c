package dev.sugarcube.kernels.attention.heads;

import dev.sugarcube.Comptime;
import dev.sugarcube.IntArray;
import dev.sugarcube.IntParam;
import org.jspecify.annotations.Nullable;

/**
 * How many keys each sequence has, and where they lie.
 *
 * @param capacity the most that one can have, and what all have if there is no length
 * @param length that of all sequences
 * @param lengths that of each
 * @param isChecked whether an earlier launch has reported bad lengths and pages
 */
public record Cache(
        int capacity,
        @Nullable IntParam length,
        @Nullable IntArray lengths,
        @Nullable Pages pages,
        @Comptime boolean isChecked) {
    public boolean hasLengths() {
        return length != null || lengths != null;
    }

    /** A bad length is clamped, for {@link #requireLength} to report. */
    public int keyCount(int batch) {
        return hasLengths() ? Math.max(Math.min(given(batch), capacity), 0) : capacity;
    }

    private int given(int batch) {
        return length != null ? length.get() : lengths != null ? lengths.get(batch) : capacity;
    }

    /** A kernel calls this last, since after a check its loops would have to vote. */
    public void requireLength(int batch) {
        if (isChecked || !hasLengths() || given(batch) == keyCount(batch)) {
            return;
        }
        if (length != null) {
            throw new IllegalArgumentException("Attention: the length is " + given(batch)
                    + ", but the cache holds from 0 to " + capacity + " positions");
        }
        throw new IllegalArgumentException("Attention: the length of sequence " + batch + " is " + given(batch)
                + ", but the cache holds from 0 to " + capacity + " positions");
    }
}
