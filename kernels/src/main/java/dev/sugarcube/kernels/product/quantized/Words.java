package dev.sugarcube.kernels.product.quantized;

import dev.sugarcube.ByteArray;
import dev.sugarcube.IntArray;
import dev.sugarcube.ShortArray;

/** An array of bytes, read four at a time. */
public sealed interface Words {
    int get(int index);

    /** Throws {@link IllegalArgumentException} unless the bytes start and end at even addresses. */
    static Words of(ByteArray bytes) {
        try {
            return new Whole(bytes.asInts());
        } catch (IllegalArgumentException askew) {
            return new InHalves(bytes.asShorts());
        }
    }

    record Whole(IntArray ints) implements Words {
        @Override
        public int get(int index) {
            return ints.get(index);
        }
    }

    /** The last word may lack its upper half. */
    record InHalves(ShortArray shorts) implements Words {
        @Override
        public int get(int index) {
            int upper = shorts.get(Math.min(2 * index + 1, shorts.length() - 1));
            return (shorts.get(2 * index) & 0xFFFF) | upper << Short.SIZE;
        }
    }
}
