package dev.sugarcube;

/**
 * Dot products of the four bytes that are packed in each of two ints, for use in kernels and on the host alike.
 *
 * {@snippet :
 * int sum = 0;
 * for (int k = 0; k < words; k++) {
 *     sum = ByteMath.dot(weights.get(row * words + k), inputs.get(k), sum);
 * }
 * }
 *
 * <p>Bytes in the same place of both ints are multiplied. The products are exact, and the sum wraps around like any sum of ints.
 * A call is one instruction on a device with {@link DeviceFeature#NATIVE_BYTE_DOTS}, and gives the same result on any other.
 */
public final class ByteMath {
    private ByteMath() {}

    /** Returns {@code sum} plus the dot product of bytes from -128 to 127. */
    public static int dot(int a, int b, int sum) {
        return sum
                + signed(a, 0) * signed(b, 0)
                + signed(a, 1) * signed(b, 1)
                + signed(a, 2) * signed(b, 2)
                + signed(a, 3) * signed(b, 3);
    }

    /** Returns {@code sum} plus the dot product of bytes from 0 to 255. */
    public static int dotUnsigned(int a, int b, int sum) {
        return sum
                + unsigned(a, 0) * unsigned(b, 0)
                + unsigned(a, 1) * unsigned(b, 1)
                + unsigned(a, 2) * unsigned(b, 2)
                + unsigned(a, 3) * unsigned(b, 3);
    }

    /** Returns {@code sum} plus the dot product of bytes from -128 to 127 with bytes from 0 to 255. */
    public static int dotMixed(int signed, int unsigned, int sum) {
        return sum
                + signed(signed, 0) * unsigned(unsigned, 0)
                + signed(signed, 1) * unsigned(unsigned, 1)
                + signed(signed, 2) * unsigned(unsigned, 2)
                + signed(signed, 3) * unsigned(unsigned, 3);
    }

    /** Returns an int of the low bytes of four, with the first in its lowest bits, as they lie in a device's memory. */
    public static int pack(int first, int second, int third, int fourth) {
        return (first & 0xff) | (second & 0xff) << 8 | (third & 0xff) << 16 | fourth << 24;
    }

    private static int signed(int word, int place) {
        return word << (24 - Byte.SIZE * place) >> 24;
    }

    private static int unsigned(int word, int place) {
        return word >>> (Byte.SIZE * place) & 0xff;
    }
}
