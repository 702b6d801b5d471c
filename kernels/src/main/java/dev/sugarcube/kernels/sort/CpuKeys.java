package dev.sugarcube.kernels.sort;

import dev.sugarcube.DeviceArray;
import dev.sugarcube.kernels.types.ElementType;
import dev.sugarcube.kernels.types.RealType;
import org.jspecify.annotations.Nullable;

/**
 * Keys as a CPU sorts them, with any values. A key's code is a signed integer of the key's width, whose order is the keys'
 * but for NaNs.
 */
record CpuKeys(DeviceArray keys, @Nullable DeviceArray values) {
    long bits(int index) {
        return ElementType.loadBits(keys, index).longValue();
    }

    void setBits(int index, long bits) {
        ElementType.storeBits(keys, index, bits);
    }

    /** Zero if there are none. */
    long value(int index) {
        return values == null ? 0 : ElementType.loadBits(values, index).longValue();
    }

    long valueOrIndex(int index) {
        return values == null ? index : value(index);
    }

    void setValue(int index, long bits) {
        if (values != null) {
            ElementType.storeBits(values, index, bits);
        }
    }

    void set(int index, long key, long value) {
        setBits(index, key);
        setValue(index, value);
    }

    /** Turns a key's bits into its code, and back. Negative floats come backwards. */
    long flip(long bits) {
        return ElementType.of(keys) instanceof RealType ? bits ^ ((bits >> (Long.SIZE - 1)) & magnitudes()) : bits;
    }

    /** The same for a key of up to 32 bits, in fewer instructions. */
    int flip(int bits) {
        return ElementType.of(keys) instanceof RealType
                ? bits ^ ((bits >> (Integer.SIZE - 1)) & (int) magnitudes())
                : bits;
    }

    boolean isNaN(long bits) {
        return ElementType.of(keys) instanceof RealType && (bits & magnitudes()) > greatestCode();
    }

    /** That of the greatest key that is no NaN. */
    long greatestCode() {
        return ElementType.of(keys) instanceof RealType<?> real ? real.greatestBits() : magnitudes();
    }

    private long magnitudes() {
        return -1L >>> (Long.SIZE + 1 - ElementType.of(keys).bits());
    }
}
