package dev.sugarcube.compiler.frontend.pack;

import dev.sugarcube.SugarcubeException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The objects of a table's rows or a link's slots, in an array that generated loops can fill. */
final class ObjectList {
    private static final int MAX_SIZE = Integer.MAX_VALUE - Long.BYTES;

    @Nullable
    Object[] objects = {};

    int size;

    void reserve(int needed) {
        if (needed > objects.length) {
            objects = Arrays.copyOf(objects, capacity(objects.length, needed), Object[].class);
        }
    }

    void add(Object object) {
        reserve(size + 1);
        objects[size++] = object;
    }

    void addAll(ObjectList more) {
        reserve(requireFit((long) size + more.size, "its captured objects"));
        System.arraycopy(more.objects, 0, objects, size, more.size);
        size += more.size;
    }

    static int[] reserve(int[] numbers, int needed) {
        return needed > numbers.length ? Arrays.copyOf(numbers, capacity(numbers.length, needed)) : numbers;
    }

    /** What is filled at once gets just the room that it needs. */
    private static int capacity(int present, int needed) {
        return (int) Math.min(MAX_SIZE, Math.max(needed, 2L * present));
    }

    static int requireFit(long count, String what) {
        if (count > MAX_SIZE) {
            throw new SugarcubeException(
                    "A kernel cannot use " + what + ": that would take over " + MAX_SIZE
                            + " elements in one array.\nFix: split the data among several launches, or keep it in device arrays.");
        }
        return (int) count;
    }
}
