package dev.sugarcube.kernels.types;

import dev.sugarcube.IntArray;
import dev.sugarcube.Subgroup;
import dev.sugarcube.Unroll;
import java.util.function.IntUnaryOperator;

/** How values of a type travel between items, as words of 32 bits. */
public interface Packing<T> {
    int words();

    int word(T value, int which);

    /** Asks for each word once. */
    T assemble(IntUnaryOperator word);

    default T shuffle(Subgroup subgroup, T value, int lane) {
        return assemble(which -> subgroup.shuffle(word(value, which), lane));
    }

    default T select(boolean test, T ifTrue, T ifFalse) {
        return assemble(which -> {
            int chosen = word(ifTrue, which);
            int other = word(ifFalse, which);
            return test ? chosen : other;
        });
    }

    default T read(IntArray array, int index) {
        return assemble(which -> array.get(index * words() + which));
    }

    default void write(IntArray array, int index, T value) {
        for (@Unroll int which = 0; which < words(); which++) {
            array.set(index * words() + which, word(value, which));
        }
    }
}
