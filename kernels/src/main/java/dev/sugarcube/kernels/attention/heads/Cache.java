package dev.sugarcube.kernels.attention.heads;

import dev.sugarcube.Comptime;
import dev.sugarcube.IntArray;
import dev.sugarcube.IntParam;
import org.jspecify.annotations.Nullable;

/**
 * How many keys each sequence has, and where they lie.
 *
 * @param capacity the most that one can have, and what all have if there are no lengths
 * @param isChecked whether the lengths and the pages are sound, or else an earlier launch has reported them
 */
public record Cache(
        int capacity,
        @Nullable Lengths lengths,
        @Nullable Pages pages,
        @Comptime boolean isChecked) {
    public sealed interface Lengths {
        int of(int batch);
    }

    public record Known(int length) implements Lengths {
        @Override
        public int of(int batch) {
            return length;
        }
    }

    public record OfAll(IntParam length) implements Lengths {
        @Override
        public int of(int batch) {
            return length.get();
        }
    }

    public record OfEach(IntArray lengths) implements Lengths {
        @Override
        public int of(int batch) {
            return lengths.get(batch);
        }
    }

    /** Outside a graph a parameter is read at once, which spares the launches its upload. */
    public static Cache of(int capacity, @Nullable Lengths given, @Nullable Pages pages, boolean isCapturing) {
        if (given instanceof OfAll(IntParam parameter) && !isCapturing) {
            int length = parameter.get();
            return new Cache(capacity, new Known(length), pages, pages == null && length >= 0 && length <= capacity);
        }
        return new Cache(capacity, given, pages, pages == null && given == null);
    }

    public boolean hasLengths() {
        return lengths != null;
    }

    /** A bad length is clamped, for {@link #requireLength} to report. */
    public int keyCount(int batch) {
        return lengths == null ? capacity : Math.max(Math.min(lengths.of(batch), capacity), 0);
    }

    /** A kernel calls this last, since after a check its loops would have to vote. */
    public void requireLength(int batch) {
        if (isChecked || lengths == null || lengths.of(batch) == keyCount(batch)) {
            return;
        }
        if (lengths instanceof OfEach) {
            throw new IllegalArgumentException("Attention: the length of sequence " + batch + " is " + lengths.of(batch)
                    + ", but the cache holds from 0 to " + capacity + " positions");
        }
        throw new IllegalArgumentException("Attention: the length is " + lengths.of(batch)
                + ", but the cache holds from 0 to " + capacity + " positions");
    }
}
