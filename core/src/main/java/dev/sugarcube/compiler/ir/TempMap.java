package dev.sugarcube.compiler.ir;

import org.jspecify.annotations.Nullable;

/** A map from temps, of which every pass has one with an entry for each statement. It allocates nothing for an entry. */
public final class TempMap<V> {
    /** Each key is followed by its value. At most half of the pairs are taken. */
    private @Nullable Object[] table = new Object[256];

    private int size;

    @SuppressWarnings("unchecked") // Only put stores values.
    public @Nullable V get(Temp key) {
        return (V) table[slotOf(key) + 1];
    }

    /** Returns whether the key is new. */
    public boolean put(Temp key, V value) {
        int slot = slotOf(key);
        boolean isNew = table[slot] == null;
        table[slot] = key;
        table[slot + 1] = value;
        if (isNew && 4 * ++size > table.length) {
            grow();
        }
        return isNew;
    }

    public int size() {
        return size;
    }

    private int slotOf(Temp key) {
        int slot = (key.hashCode() >>> (Integer.numberOfLeadingZeros(table.length) + 1)) & ~1;
        while (table[slot] != null && table[slot] != key) {
            slot = (slot + 2) & (table.length - 1);
        }
        return slot;
    }

    private void grow() {
        @Nullable Object[] old = table;
        table = new Object[4 * old.length];
        for (int i = 0; i < old.length; i += 2) {
            if (old[i] instanceof Temp key) {
                int slot = slotOf(key);
                table[slot] = key;
                table[slot + 1] = old[i + 1];
            }
        }
    }
}
