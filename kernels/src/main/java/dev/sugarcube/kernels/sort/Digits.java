package dev.sugarcube.kernels.sort;

import dev.sugarcube.Comptime;
import dev.sugarcube.DeviceArray;
import dev.sugarcube.kernels.types.ElementType;
import dev.sugarcube.kernels.types.LongType;
import dev.sugarcube.kernels.types.RealType;

/** One digit of a sort's keys, in a code whose unsigned order is that of {@link java.util.Arrays#sort}. */
record Digits(DeviceArray keys, int shift, @Comptime int radix) {
    private static final long DOUBLE_INFINITY = 0x7FF0_0000_0000_0000L;

    /** The bits of a key that no other comes after. It is a NaN where the type has any. */
    Number greatestKey() {
        ElementType<?> type = ElementType.of(keys);
        if (type.bytes() == Long.BYTES) {
            return Long.MAX_VALUE;
        }
        return magnitudeMask(type);
    }

    private static int magnitudeMask(ElementType<?> type) {
        return -1 >>> (Integer.SIZE + 1 - type.bits());
    }

    /** Takes a key as {@link ElementType#getBits} gives it. */
    int of(Number key) {
        ElementType<?> type = ElementType.of(keys);
        int rest = type.bytes() == Long.BYTES
                ? (int) (code(type, key.longValue()) >>> shift)
                : code(type, key.intValue()) >>> shift;
        return rest & (radix - 1);
    }

    /** A whole key's code, as a long or as an int without a sign. */
    static Number code(ElementType<?> type, Number key) {
        if (type.bytes() == Long.BYTES) {
            return code(type, key.longValue());
        }
        return code(type, key.intValue()) & (-1 >>> (Integer.SIZE - type.bits()));
    }

    /** Negative floats come first and backwards. All NaNs are equal, and last. */
    private static int code(ElementType<?> type, int bits) {
        int magnitudes = magnitudeMask(type);
        if (!(type instanceof RealType<?> real)) {
            return bits ^ ~magnitudes;
        }
        int code = bits ^ ((bits >> 31) | ~magnitudes);
        return (bits & magnitudes) > (int) real.greatestBits() ? -1 : code;
    }

    private static long code(ElementType<?> type, long bits) {
        if (type instanceof LongType) {
            return bits ^ Long.MIN_VALUE;
        }
        long code = bits ^ ((bits >> 63) | Long.MIN_VALUE);
        return (bits & Long.MAX_VALUE) > DOUBLE_INFINITY ? -1 : code;
    }
}
