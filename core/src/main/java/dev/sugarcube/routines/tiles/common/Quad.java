package dev.sugarcube.routines.tiles.common;

import dev.sugarcube.Item;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/** Four neighbouring items, which pass values by shuffles, or through shared memory where subgroups are smaller. */
final class Quad {
    private final Item item;
    private final int @Nullable [] scratch;

    Quad(Item item) {
        this.item = item;
        this.scratch = item.subgroup().size() < Sums.QUAD ? TileHardware.scratchWords(item, item.groupSize()) : null;
    }

    /** What the item passes whose index differs in one bit. */
    int exchange(int word, int bit) {
        if (scratch == null) {
            return item.subgroup().shuffle(word, item.subgroup().lane() ^ bit);
        }
        TileHardware.barrier(item);
        TileHardware.store(scratch, item.localIndex(), word);
        TileHardware.barrier(item);
        return TileHardware.load(scratch, item.localIndex() ^ bit);
    }

    /** The operator is commutative, so all four get the same. */
    float reduce(float value, BinaryOperator<Float> operator) {
        float pair = operator.apply(value, Float.intBitsToFloat(exchange(Float.floatToRawIntBits(value), 1)));
        return operator.apply(pair, Float.intBitsToFloat(exchange(Float.floatToRawIntBits(pair), 2)));
    }
}
