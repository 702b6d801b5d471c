package dev.sugarcube.routines.tiles.common;

import dev.sugarcube.Item;
import dev.sugarcube.Unroll;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The items that share an accumulator's rows, whose indices differ only in some bits. They pass values by shuffles, or through
 * shared memory where they are in different subgroups.
 */
final class Peers {
    private final Item item;
    private final int bits;
    private final int @Nullable [] scratch;

    Peers(Item item, int bits) {
        this.item = item;
        this.bits = bits;
        this.scratch = bits >= item.subgroup().size() ? TileHardware.scratchWords(item, item.groupSize()) : null;
    }

    boolean isFirst() {
        return (item.localIndex() & bits) == 0;
    }

    /** What the item passes whose index differs in one bit. */
    int exchange(int word, int bit) {
        if (scratch == null || bit < item.subgroup().size()) {
            return item.subgroup().shuffle(word, item.subgroup().lane() ^ bit);
        }
        publish(scratch, word);
        return TileHardware.load(scratch, item.localIndex() ^ bit);
    }

    private void publish(int[] words, int word) {
        TileHardware.barrier(item);
        TileHardware.store(words, item.localIndex(), word);
        TileHardware.barrier(item);
    }

    /** The operator is commutative, so all get the same. */
    float reduce(float own, BinaryOperator<Float> operator) {
        float value = own;
        for (@Unroll int rest = bits & (item.subgroup().size() - 1); rest != 0; rest &= rest - 1) {
            value = operator.apply(value, Float.intBitsToFloat(exchange(Float.floatToRawIntBits(value), rest & -rest)));
        }
        if (scratch == null) {
            return value;
        }
        publish(scratch, Float.floatToRawIntBits(value));
        int far = bits & -item.subgroup().size();
        int first = item.localIndex() & ~far;
        value = Float.intBitsToFloat(TileHardware.load(scratch, first));
        for (@Unroll int other = far; other != 0; other = (other - 1) & far) {
            value = operator.apply(value, Float.intBitsToFloat(TileHardware.load(scratch, first + other)));
        }
        return value;
    }
}
