package dev.sugarcube.kernels.sort;

import dev.sugarcube.DeviceArray;
import dev.sugarcube.kernels.types.ElementType;
import dev.sugarcube.kernels.types.RealType;

/**
 * The order of {@link java.util.Arrays#sort} for one type of key, or its reverse. A key's <i>code</i> is a signed integer of the
 * key's width that has its place in that order. Keys are taken as {@link ElementType#getBits} gives them.
 *
 * @param flips all ones for the reverse, and otherwise zero, so that one kernel serves both
 */
public record KeyOrder(ElementType<?> type, int flips) {
    private static final long DOUBLE_FRACTION = (1L << (Double.PRECISION - 1)) - 1;
    private static final long DOUBLE_INFINITY = Long.MAX_VALUE - DOUBLE_FRACTION;

    public static KeyOrder of(DeviceArray keys, boolean descends) {
        return new KeyOrder(ElementType.of(keys), descends ? -1 : 0);
    }

    public boolean descends() {
        return flips != 0;
    }

    /** An int or a long, as {@link ElementType#bitsType} says. */
    public Number code(Number key) {
        if (isLong()) {
            return ascending(key.longValue()) ^ flips;
        }
        return ascending(key.intValue()) ^ flips;
    }

    /** The code of an array's element. */
    public Number codeAt(DeviceArray keys, int index) {
        return code(ElementType.loadBits(keys, index));
    }

    /** Some bits of a key's code, counted from the least code. The radix is a power of two. */
    int digit(Number key, int shift, int radix) {
        int rest = isLong()
                ? (int) (ascending(key.longValue()) >>> shift) ^ (int) ((Long.MIN_VALUE ^ flips) >>> shift)
                : (ascending(key.intValue()) >>> shift) ^ ((~magnitudes() ^ flips) >>> shift);
        return rest & (radix - 1);
    }

    /** A key that no other comes after. */
    Number lastKey() {
        boolean isReal = type instanceof RealType;
        if (isLong()) {
            return descends() ? Long.MIN_VALUE | (isReal ? DOUBLE_INFINITY : 0) : Long.MAX_VALUE;
        }
        return descends() ? ~magnitudes() | (isReal ? magnitudes() - nans() : 0) : magnitudes();
    }

    /** A key whose digit no other's exceeds. A NaN's code has that only in its leading digit, and the code -1 in all others. */
    long lastByDigit(int shift, int digitBits) {
        if (!(type instanceof RealType) || descends() || shift + digitBits >= type.bits()) {
            return lastKey().longValue();
        }
        return isLong() ? DOUBLE_FRACTION - 1 : nans() - 1;
    }

    private boolean isLong() {
        return type.bytes() == Long.BYTES;
    }

    private int magnitudes() {
        return -1 >>> (Integer.SIZE + 1 - type.bits());
    }

    /** How many NaNs have each sign. They are the greatest magnitudes. */
    private int nans() {
        return magnitudes() - (int) ((RealType<?>) type).greatestBits();
    }

    /** Negative floats come backwards. The negative NaNs, then first, wrap round to the end, where all NaNs get one code. */
    private int ascending(int bits) {
        if (!(type instanceof RealType)) {
            return bits;
        }
        int spare = Integer.SIZE - type.bits();
        int wrapped = ((bits ^ ((bits >> 31) & magnitudes())) - nans()) << spare >> spare;
        return Math.min(wrapped, magnitudes() - 2 * nans() + 1);
    }

    private long ascending(long bits) {
        if (!(type instanceof RealType)) {
            return bits;
        }
        return Math.min((bits ^ ((bits >> 63) >>> 1)) - DOUBLE_FRACTION, DOUBLE_INFINITY - DOUBLE_FRACTION + 1);
    }
}
