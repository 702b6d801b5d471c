package dev.sugarcube.kernels.sort;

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

    /** A line's last tile is padded with keys of the last digit, which move none of the others. */
    Registers<K> load(int line, int start, Striping shares, int member) {
        return keys.load(line, start, shares, member, bits, order.lastByDigit(shift, tiling.digitBits()));
    }
}
