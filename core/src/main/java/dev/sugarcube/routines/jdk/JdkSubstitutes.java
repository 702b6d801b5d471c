package dev.sugarcube.routines.jdk;

/**
 * What kernels run in place of JDK methods that need the JVM. These are only ever read as bytecode. The evaluation takes
 * an array's type from the array, so what is written for {@code Object[]} serves for every type of element.
 */
@SuppressWarnings("unused")
public final class JdkSubstitutes {
    private JdkSubstitutes() {}

    /** A new array of the same class. */
    private static native Object[] arrayLike(Object[] original, int length);

    static void arraycopy(Object[] source, int from, Object[] target, int to, int length) {
        if (from < 0 || to < 0 || length < 0 || length > source.length - from || length > target.length - to) {
            throw new ArrayIndexOutOfBoundsException("cannot copy " + length + " elements from index " + from + " of "
                    + source.length + " to index " + to + " of " + target.length);
        }
        // The two may be one array.
        if (from < to) {
            for (int i = length - 1; i >= 0; i--) {
                target[to + i] = source[from + i];
            }
        } else {
            for (int i = 0; i < length; i++) {
                target[to + i] = source[from + i];
            }
        }
    }

    static Object[] copy(Object[] original) {
        return copyOf(original, original.length);
    }

    static Object[] copyOf(Object[] original, int length) {
        Object[] copy = arrayLike(original, length);
        for (int i = 0; i < length; i++) {
            if (i < original.length) {
                copy[i] = original[i];
            }
        }
        return copy;
    }

    static Object[] copyOfRange(Object[] original, int from, int to) {
        if (from > to) {
            throw new IllegalArgumentException(from + " > " + to);
        }
        Object[] copy = arrayLike(original, to - from);
        arraycopy(original, from, copy, 0, Math.min(original.length - from, copy.length));
        return copy;
    }

    static int checkIndex(int index, int length) {
        if (index < 0 || index >= length) {
            throw new IndexOutOfBoundsException("Index " + index + " out of bounds for length " + length);
        }
        return index;
    }

    @SuppressWarnings("EnumOrdinal") // That is the order of enum constants.
    static int compareTo(Enum<?> first, Enum<?> second) {
        return first.ordinal() - second.ordinal();
    }

    /** GPUs have this and the next for 32 bits. */
    static int bitCount(long value) {
        return Integer.bitCount((int) value) + Integer.bitCount((int) (value >>> 32));
    }

    static long reverse(long value) {
        return (long) Integer.reverse((int) value) << 32
                | Integer.toUnsignedLong(Integer.reverse((int) (value >>> 32)));
    }
}
