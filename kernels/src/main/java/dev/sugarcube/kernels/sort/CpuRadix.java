package dev.sugarcube.kernels.sort;

import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.types.ElementType;

/**
 * Sorts keys of up to 32 bits on one thread, in three stable passes from the least digit up. For some thousand keys
 * that is faster than dealing them into buckets. The first pass turns keys into codes and sets the NaNs apart.
 *
 * @param in has no values if those are the indices. It may be {@code second}.
 * @param first takes the codes in the first pass. The output cannot, since a launch that reads spoilt memory fails.
 */
record CpuRadix(CpuKeys in, CpuKeys first, CpuKeys second, CpuKeys out) {
    private static final int PASSES = 3;
    private static final int MAX_RADIX = 1 << Math.ceilDiv(Integer.SIZE, PASSES);

    /** Fewer keys take less time than the counts of their digits do. */
    private static final int MIN_KEYS = 1 << 9;

    /** The more threads there are, the fewer keys they deal with a gain. */
    private static final int MAX_KEYS_TIMES_THREADS = 1 << 17;

    static boolean suits(CpuKeys keys, int threads) {
        int length = keys.keys().length();
        return ElementType.of(keys.keys()).bits() <= Integer.SIZE
                && length >= MIN_KEYS
                && length <= Math.max(CpuSort.MAX_UNDEALT, MAX_KEYS_TIMES_THREADS / threads);
    }

    void sort() {
        if (isSorted()) {
            for (int i = 0; i < length(); i++) {
                out.set(i, in.bits(i), in.valueOrIndex(i));
            }
            return;
        }
        int[] places = new int[PASSES * MAX_RADIX];
        int numbers = count(places);
        for (@Unroll int pass = 0; pass < PASSES; pass++) {
            for (int digit = 0, next = 0; digit < 1 << digitBits(); digit++) {
                int count = places[pass * MAX_RADIX + digit];
                places[pass * MAX_RADIX + digit] = next;
                next += count;
            }
        }
        for (int i = 0, nextNaN = numbers; i < length(); i++) {
            int bits = (int) in.bits(i);
            if (in.isNaN(bits)) {
                out.set(nextNaN++, bits, in.valueOrIndex(i));
            } else {
                first.set(places[cell(in.flip(bits), 0)]++, in.flip(bits), in.valueOrIndex(i));
            }
        }
        for (int i = 0; i < numbers; i++) {
            int code = (int) first.bits(i);
            second.set(places[cell(code, 1)]++, code, first.value(i));
        }
        for (int i = 0; i < numbers; i++) {
            int code = (int) second.bits(i);
            out.set(places[cell(code, 2)]++, in.flip(code), second.value(i));
        }
    }

    private boolean isSorted() {
        int last = Integer.MIN_VALUE;
        for (int i = 0; i < length(); i++) {
            int bits = (int) in.bits(i);
            if (in.isNaN(bits) || in.flip(bits) < last) {
                return false;
            }
            last = in.flip(bits);
        }
        return true;
    }

    /** Counts the digits of the keys that are not NaN, and returns the number of those keys. */
    private int count(int[] counts) {
        int numbers = length();
        for (int i = 0; i < length(); i++) {
            int bits = (int) in.bits(i);
            if (in.isNaN(bits)) {
                numbers--;
            } else {
                for (@Unroll int pass = 0; pass < PASSES; pass++) {
                    counts[cell(in.flip(bits), pass)]++;
                }
            }
        }
        return numbers;
    }

    private int cell(int code, int pass) {
        int unsigned = pass < PASSES - 1 ? code : code + (1 << (keyBits() - 1));
        return pass * MAX_RADIX + ((unsigned >>> (pass * digitBits())) & ((1 << digitBits()) - 1));
    }

    private int digitBits() {
        return (keyBits() + PASSES - 1) / PASSES;
    }

    private int keyBits() {
        return ElementType.of(in.keys()).bits();
    }

    private int length() {
        return in.keys().length();
    }
}
