package dev.sugarcube.compiler.frontend.pack;

/**
 * Numbers objects by their identity. Unlike an {@link java.util.IdentityHashMap} it boxes nothing, and it looks at an object
 * of its own only where the whole hash agrees.
 */
final class IdentityIndex {
    private static final int FEW = 4;
    private static final int MAX_BITS = 30;

    final ObjectList numbered = new ObjectList();

    /** A hash in the upper half, and one more than the object's number in the lower. Zero is free. */
    private long[] entries = new long[16];

    private void expect(int count) {
        numbered.reserve(count);
        int length = 1 << Math.min(MAX_BITS, Long.SIZE - Long.numberOfLeadingZeros(count + count / 2L));
        if (length > entries.length) {
            long[] old = entries;
            entries = new long[length];
            for (long entry : old) {
                if (entry != 0) {
                    int at = start((int) (entry >>> Integer.SIZE), length);
                    while (entries[at] != 0) {
                        at = (at + 1) & (length - 1);
                    }
                    entries[at] = entry;
                }
            }
        }
    }

    /** Where the search for a hash starts, in a table whose length is a power of two. */
    static int start(int hash, int length) {
        return (hash * 0x9E3779B9) >>> Integer.numberOfLeadingZeros(length - 1);
    }

    /** The position of the object's entry, or of the free one where it belongs. */
    private int probe(Object object, int hash) {
        int at = start(hash, entries.length);
        for (long entry = entries[at]; entry != 0; entry = entries[at]) {
            if ((int) (entry >>> Integer.SIZE) == hash && numbered.objects[(int) entry - 1] == object) {
                break;
            }
            at = (at + 1) & (entries.length - 1);
        }
        return at;
    }

    /** The object's number, which is the next one if it is new. */
    int add(Object object) {
        if (numbered.size >= entries.length - entries.length / 4) {
            expect(numbered.size + 1);
        }
        int hash = System.identityHashCode(object);
        int at = probe(object, hash);
        if (entries[at] == 0) {
            numbered.add(object);
            entries[at] = ((long) hash << Integer.SIZE) | numbered.size;
        }
        return (int) entries[at] - 1;
    }

    boolean contains(Object object) {
        // An object's first hash takes a call into the JVM.
        if (numbered.size <= FEW) {
            for (int i = 0; i < numbered.size; i++) {
                if (numbered.objects[i] == object) {
                    return true;
                }
            }
            return false;
        }
        return entries[probe(object, System.identityHashCode(object))] != 0;
    }
}
