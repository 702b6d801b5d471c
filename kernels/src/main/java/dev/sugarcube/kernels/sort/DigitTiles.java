package dev.sugarcube.kernels.sort;

import dev.sugarcube.Grid;
import dev.sugarcube.Item;
import dev.sugarcube.kernels.common.Divisor;
import dev.sugarcube.kernels.common.Registers;
import dev.sugarcube.kernels.common.Striping;
import dev.sugarcube.kernels.types.ElementType;

/**
 * Lines of keys as one pass of a radix sort sees them: in tiles, and by one digit.
 *
 * @param tiles how many each line has
 */
record DigitTiles<K extends Number>(
        ElementType<K> bits, KeyOrder order, int shift, ArrayLines keys, Tiling tiling, Divisor tiles) {
    int digit(K key) {
        return order.digit(key, shift, tiling.radix());
    }

    /** A group for each tile. */
    Grid grid() {
        return Grid.of(keys.count() * tiles.value(), tiling.radix());
    }

    int line(Item item) {
        return tiles.quotient(item.groupIndex());
    }

    /** Counted within the line. */
    int tile(Item item) {
        return tiles.remainder(item.groupIndex());
    }

    /** A position in the group's tile, as one in its line. */
    int position(Item item, int inTile) {
        return tile(item) * tiling.length() + inTile;
    }

    /** A line's last tile is padded with keys of the last digit, which move none of the others. */
    Registers<K> load(Item item, int inTile, Striping shares, int member) {
        return keys.load(
                line(item), position(item, inTile), shares, member, bits, order.lastByDigit(shift, tiling.digitBits()));
    }
}
