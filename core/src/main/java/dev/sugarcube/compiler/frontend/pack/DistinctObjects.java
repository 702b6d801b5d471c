package dev.sugarcube.compiler.frontend.pack;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether a list has an object of some class twice. It keeps only the objects' identity hashes. If the next list has
 * the same, only the few places whose hashes agree are compared again, which is far quicker than filling a table.
 */
final class DistinctObjects {
    private static final int MAX_BITS = 30;

    private record Pair(int first, int second) {}

    private final Class<?> type;

    /** Zero where the list has no such object. */
    private int[] hashes = {};

    /** One more than a position in the list, or zero. Null unless it is complete. */
    private int @Nullable [] table;

    private final List<Pair> alike = new ArrayList<>();

    DistinctObjects(Class<?> type) {
        this.type = type;
    }

    private int hashOf(@Nullable Object object) {
        return object == null || object.getClass() != type ? 0 : System.identityHashCode(object) | Integer.MIN_VALUE;
    }

    boolean areDistinct(ObjectList list) {
        AtomicBoolean differs = new AtomicBoolean(table == null || hashes.length != list.size);
        hashes = hashes.length == list.size ? hashes : new int[list.size];
        Chunks.run(0, list.size, (from, to) -> {
            int changes = 0;
            for (int i = from; i < to; i++) {
                int hash = hashOf(list.objects[i]);
                changes |= hash ^ hashes[i];
                hashes[i] = hash;
            }
            if (changes != 0) {
                differs.set(true);
            }
        });
        return differs.get()
                ? fill(list)
                : alike.stream().noneMatch(pair -> list.objects[pair.first] == list.objects[pair.second]);
    }

    private boolean fill(ObjectList list) {
        table = null;
        alike.clear();
        int[] entries = new int[1 << Math.min(MAX_BITS, Long.SIZE - Long.numberOfLeadingZeros(2L * list.size + 2))];
        for (int i = 0; i < list.size; i++) {
            if (hashes[i] != 0) {
                int at = IdentityIndex.start(hashes[i], entries.length);
                for (; entries[at] != 0; at = (at + 1) & (entries.length - 1)) {
                    int other = entries[at] - 1;
                    if (hashes[other] == hashes[i]) {
                        if (list.objects[other] == list.objects[i]) {
                            return false;
                        }
                        alike.add(new Pair(other, i));
                    }
                }
                entries[at] = i + 1;
            }
        }
        table = entries;
        return true;
    }

    /** Takes the list that has just been found to be distinct. */
    boolean contains(ObjectList list, Object object) {
        int[] entries = Objects.requireNonNull(table);
        int hash = hashOf(object);
        for (int at = IdentityIndex.start(hash, entries.length);
                entries[at] != 0;
                at = (at + 1) & (entries.length - 1)) {
            if (hashes[entries[at] - 1] == hash && list.objects[entries[at] - 1] == object) {
                return true;
            }
        }
        return false;
    }
}
