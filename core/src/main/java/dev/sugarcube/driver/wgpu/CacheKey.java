package dev.sugarcube.driver.wgpu;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A sequence of ints as a cache's key. One instance is refilled for each look-up, so that a hit allocates nothing. */
final class CacheKey {
    private int[] values = new int[0];
    private int length;

    /** Sets the length, and returns the array to fill. */
    int[] resize(int newLength) {
        if (newLength > values.length) {
            values = new int[newLength];
        }
        length = newLength;
        return values;
    }

    /** A key to keep. */
    CacheKey copy() {
        CacheKey copy = new CacheKey();
        System.arraycopy(values, 0, copy.resize(length), 0, length);
        return copy;
    }

    void copyTo(MemorySegment target, long offset) {
        MemorySegment.copy(values, 0, target, ValueLayout.JAVA_INT, offset, length);
    }

    void setLong(int position, long value) {
        values[2 * position] = (int) value;
        values[2 * position + 1] = (int) (value >> Integer.SIZE);
    }

    boolean containsLong(long value) {
        for (int i = 0; i < length; i += 2) {
            if (values[i] == (int) value && values[i + 1] == (int) (value >> Integer.SIZE)) {
                return true;
            }
        }
        return false;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof CacheKey key && Arrays.equals(values, 0, length, key.values, 0, key.length);
    }

    @Override
    public int hashCode() {
        int hash = 0;
        for (int i = 0; i < length; i++) {
            hash = Integer.rotateLeft(hash, 13) * 0x9E37_79B9 + values[i];
        }
        return hash;
    }
}
