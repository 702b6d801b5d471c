package dev.sugarcube.kernels.product.quantized;

import dev.sugarcube.Comptime;
import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.common.Registers;

/**
 * Loads bytes that start at any even address as the aligned words round them, and later shifts them into place. An address counts
 * pairs of bytes.
 *
 * @param isWide whether it takes whole chunks of 16 bytes. That makes fewer loads and more shifts, which gains where neighbouring
 *     items read different rows.
 */
public record Window(@Comptime boolean isWide) {
    private static final int CHUNK_WORDS = 4;

    private int grain() {
        return isWide ? CHUNK_WORDS : 1;
    }

    /** How many words are sure to hold so many bytes. */
    int wordsFor(int bytes) {
        return Math.ceilDiv(bytes + grain() * Integer.BYTES - Short.BYTES, grain() * Integer.BYTES) * grain();
    }

    void load(Words from, int address, int bytes, Registers<Integer> words, int at) {
        int first = isWide ? (address >> 3) * CHUNK_WORDS : address >> 1;
        for (@Unroll int i = 0; i < wordsFor(bytes); i++) {
            words.set(at + i, from.get(first + i));
        }
    }

    /**
     * One word of the bytes that were loaded for an address, of which only the low bits matter.
     *
     * @param pairs where it starts among those
     */
    int word(Registers<Integer> words, int at, int address, int pairs) {
        int index = at + pairs / 2;
        long both = (long) aligned(words, index + 1, address) << Integer.SIZE
                | Integer.toUnsignedLong(aligned(words, index, address));
        return (int) (both >>> (((address & 1) + pairs % 2) * Short.SIZE));
    }

    private int aligned(Registers<Integer> words, int index, int address) {
        if (!isWide) {
            return words.get(index);
        }
        return pick(
                address >> 1,
                pick(address >> 2, words.get(index), words.get(index + 2)),
                pick(address >> 2, words.get(index + 1), words.get(index + 3)));
    }

    /** By a number's lowest bit, without a branch. */
    static int pick(int bit, int ifClear, int ifSet) {
        return ifClear ^ ((ifClear ^ ifSet) & -(bit & 1));
    }
}
