package dev.sugarcube.kernels.scan;

import dev.sugarcube.IntArray;
import dev.sugarcube.Launcher;
import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.common.Line;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.common.Stretches;

/**
 * A filter on a CPU. One launch notes a bit for each index and counts each stretch's, and a second visits the bits that are
 * set. So the test runs once, and no branch depends on it.
 */
public record CpuFilter(Stretches stretches, IntArray marks, IntArray counts) {
    private static final int UNIT = 1 << 14;

    /** So many tests run in a loop of their own, which vectorises. */
    private static final int BLOCK = 1 << 11;

    public static void filter(Launcher on, int length, Line.Source<Boolean> test, Keeper keeper, IntArray count) {
        Stretches stretches = Stretches.forThreads(on, length, UNIT);
        try (Scratch scratch = new Scratch(on)) {
            IntArray marks = scratch.ints(Math.ceilDiv(length, Integer.SIZE));
            CpuFilter filter = new CpuFilter(stretches, marks, scratch.ints(stretches.count()));
            on.forEach(stretches.count(), stretch -> filter.mark(stretch, test));
            on.forEach(stretches.count(), stretch -> filter.pack(stretch, keeper, count));
        }
    }

    private void mark(int stretch, Line.Source<Boolean> test) {
        int[] flags = new int[BLOCK];
        Stretches blocks = new Stretches(stretches.length(stretch), BLOCK);
        int passed = 0;
        for (int block = 0; block < blocks.count(); block++) {
            int first = stretches.start(stretch) + blocks.start(block);
            int length = blocks.length(block);
            for (int i = 0; i < length; i++) {
                flags[i] = test.at(first + i, first + i) ? 1 : 0;
            }
            int words = (length + Integer.SIZE - 1) / Integer.SIZE;
            for (int i = length; i < words * Integer.SIZE; i++) {
                flags[i] = 0;
            }
            for (int word = 0; word < words; word++) {
                int bits = 0;
                for (@Unroll int low = 0; low < Integer.SIZE; low += Byte.SIZE) {
                    bits |= byteOf(flags, word * Integer.SIZE + low) << low;
                }
                marks.set(first / Integer.SIZE + word, bits);
                passed += Integer.bitCount(bits);
            }
        }
        counts.set(stretch, passed);
    }

    /** The bytes of a word do not wait for each other. */
    private static int byteOf(int[] flags, int first) {
        int bits = 0;
        for (@Unroll int bit = Byte.SIZE - 1; bit >= 0; bit--) {
            bits = 2 * bits + flags[first + bit];
        }
        return bits;
    }

    private void pack(int stretch, Keeper keeper, IntArray count) {
        int place = 0;
        for (int earlier = 0; earlier < stretch; earlier++) {
            place += counts.get(earlier);
        }
        int firstWord = stretches.start(stretch) / Integer.SIZE;
        int endWord = firstWord + (stretches.length(stretch) - 1) / Integer.SIZE + 1;
        for (int word = firstWord; word < endWord; word++) {
            for (int bits = marks.get(word); bits != 0; bits &= bits - 1) {
                keeper.keep(word * Integer.SIZE + Integer.numberOfTrailingZeros(bits), place++);
            }
        }
        if (stretch == stretches.count() - 1) {
            count.set(0, place);
        }
    }
}
