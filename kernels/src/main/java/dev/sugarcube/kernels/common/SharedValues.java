package dev.sugarcube.kernels.common;

import dev.sugarcube.Item;
import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.types.Packing;

/** A group's shared array of any values. Each of their words has a plane of its own, so neighbours take different banks. */
public final class SharedValues<T> {
    private final Packing<T> packing;
    private final int length;
    private final int[] planes;

    public SharedValues(Item item, Packing<T> packing, int length) {
        this.packing = packing;
        this.length = length;
        this.planes = item.sharedInts(length * packing.words());
    }

    public T get(int index) {
        return packing.assemble(which -> planes[index + which * length]);
    }

    public void set(int index, T value) {
        for (@Unroll int which = 0; which < packing.words(); which++) {
            planes[index + which * length] = packing.word(value, which);
        }
    }
}
