package dev.sugarcube.routines.jdk;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What kernels run in place of JDK methods that need the JVM. These are only ever read as bytecode. The evaluation takes
 * an array's type from the array, so what is written for {@code Object[]} serves for every type of element.
 */
@SuppressWarnings("unused")
public final class JdkSubstitutes {
    private JdkSubstitutes() {}

    /** A new array of the same class. */
    private static native Object[] arrayLike(Object[] original, int length);

    /** The name of a primitive type, or "object array". */
    private static native String elementName(Object[] array);

    /** As {@code compare} of the elements' box, for two elements of an array of primitives. */
    private static native int comparePrimitives(Object first, Object second);

    /** This and the next are the methods of {@code TimSort}. */
    private static native int countRunAndMakeAscending(Object[] array, int from, int to, Comparator<?> order);

    private static native void binarySort(Object[] array, int from, int to, int start, Comparator<?> order);

    /** This and the next read the fields of a {@code HashMap}'s node. */
    private static native int hashOfNode(Map.Entry<?, ?> node);

    private static native Map.@Nullable Entry<?, ?> nextNode(Map.Entry<?, ?> node);

    /** A crowded bucket is a tree, whose search needs reflection. Its nodes still form a list. */
    static Map.@Nullable Entry<?, ?> getTreeNode(Map.Entry<?, ?> first, int hash, @Nullable Object key) {
        Map.Entry<?, ?> node = first;
        while (node != null && !(hashOfNode(node) == hash && Objects.equals(key, node.getKey()))) {
            node = nextNode(node);
        }
        return node;
    }

    /** A heapsort, which needs no stack. Numbers that compare as equal are the same, so all sorts give one result. */
    static void sort(Object[] array, int from, int to) {
        int size = to - from;
        for (int unheaped = size / 2; size > 1; ) {
            int hole = 0;
            Object moving;
            if (unheaped > 0) {
                hole = --unheaped;
                moving = array[from + hole];
            } else {
                moving = array[from + --size];
                array[from + size] = array[from];
            }
            while (hole < size / 2) {
                int child = 2 * hole + 1;
                if (child + 1 < size && comparePrimitives(array[from + child], array[from + child + 1]) < 0) {
                    child++;
                }
                if (comparePrimitives(moving, array[from + child]) >= 0) {
                    break;
                }
                array[from + hole] = array[from + child];
                hole = child;
            }
            array[from + hole] = moving;
        }
    }

    static void sort(Object[] array, int parallelism, int from, int to) {
        sort(array, from, to);
    }

    /** What {@code TimSort} does with under 32 elements. With more it merges, to the same stable order. */
    static void sort(Object[] array, int from, int to, Comparator<?> order, Object[] work, int base, int length) {
        if (to - from > 1) {
            binarySort(array, from, to, from + countRunAndMakeAscending(array, from, to, order), order);
        }
    }

    static void sort(Object[] array, int from, int to, Object[] work, int base, int length) {
        sort(array, from, to, Comparator.naturalOrder(), work, base, length);
    }

    static int mismatch(Object[] first, Object[] second, int length) {
        return mismatch(first, 0, second, 0, length);
    }

    static int mismatch(Object[] first, int firstFrom, Object[] second, int secondFrom, int length) {
        for (int i = 0; i < length; i++) {
            if (comparePrimitives(first[firstFrom + i], second[secondFrom + i]) != 0) {
                return i;
            }
        }
        return -1;
    }

    /** The JDK's own keeps the result in the string. */
    static int hashOfString(String text) {
        int hash = 0;
        for (int i = 0; i < text.length(); i++) {
            hash = 31 * hash + text.charAt(i);
        }
        return hash;
    }

    static String outOfBoundsMessage(String check, List<?> numbers) {
        if (numbers.size() == 2) {
            return "Index " + numbers.get(0) + " out of bounds for length " + numbers.get(1);
        }
        String base = check.equals("checkFromIndexSize") ? numbers.get(0) + " + " : "";
        return "Range [" + numbers.get(0) + ", " + base + numbers.get(1) + ") out of bounds for length "
                + numbers.get(2);
    }

    /** Gives a collection its array. */
    private static native void allocate(Object collection, int capacity);

    static void initList(Object list, int capacity) {
        if (capacity < 0) {
            throw new IllegalArgumentException("Illegal Capacity: " + capacity);
        }
        allocate(list, capacity);
    }

    static void initDeque(Object deque, int capacity) {
        allocate(deque, capacity);
    }

    static void initQueue(Object queue, int capacity) {
        if (capacity < 1) {
            throw new IllegalArgumentException();
        }
        allocate(queue, capacity);
    }

    /** The JDK's goes through an array of the stream's size. */
    static List<Object> toList(Stream<?> stream) {
        List<Object> elements = new ArrayList<>();
        stream.forEachOrdered(elements::add);
        return Collections.unmodifiableList(elements);
    }

    static void copyInto(Collection<Object> target, Collection<?> source) {
        for (Object element : source) {
            target.add(element);
        }
    }

    /** The JDK's goes through an array of the source's size. The two may be one list. */
    static boolean addEach(List<Object> target, Collection<?> source) {
        int count = source.size();
        if (source instanceof List<?> list) {
            for (int i = 0; i < count; i++) {
                target.add(list.get(i));
            }
        } else {
            copyInto(target, source);
        }
        return count > 0;
    }

    static void arraycopy(Object[] source, int from, Object[] target, int to, int length) {
        if (from < 0 || to < 0 || length < 0 || length > source.length - from || length > target.length - to) {
            throw new ArrayIndexOutOfBoundsException(badCopy(source, from, target, to, length));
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

    /** The JVM's message. */
    private static String badCopy(Object[] source, int from, Object[] target, int to, int length) {
        if (from >= 0 && to >= 0 && length < 0) {
            return "arraycopy: length " + length + " is negative";
        }
        boolean isStart = from < 0 || to < 0;
        boolean isSource = isStart ? from < 0 : length > source.length - from;
        long index = (long) (isSource ? from : to) + (isStart ? 0 : length);
        return "arraycopy: " + (isStart ? "" : "last ") + (isSource ? "source" : "destination") + " index " + index
                + " out of bounds for " + elementName(source) + "[" + (isSource ? source.length : target.length) + "]";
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

    /**
     * The JDK's multiplies by subnormal constants, which a device may take for zero. A step down stops 53 bits short of
     * the subnormals, so it rounds only a value that ends as zero anyway.
     */
    static double scalb(double value, int exponent) {
        int first = scalingStep(exponent);
        int second = scalingStep(exponent - first);
        int last = Math.max(Double.MIN_EXPONENT, Math.min(exponent - first - second, Double.MAX_EXPONENT));
        return value * powerOfTwo(first) * powerOfTwo(second) * powerOfTwo(last);
    }

    private static int scalingStep(int exponent) {
        return exponent > Double.MAX_EXPONENT
                ? Double.MAX_EXPONENT
                : exponent < Double.MIN_EXPONENT ? Double.MIN_EXPONENT + Double.PRECISION : 0;
    }

    private static double powerOfTwo(int exponent) {
        return Double.longBitsToDouble((long) (exponent + Double.MAX_EXPONENT) << (Double.PRECISION - 1));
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
