package dev.sugarcube.runtime.fault;

import dev.sugarcube.compiler.analysis.Runs;

/** A bit for each element of an array, which may be too long for a {@link java.util.BitSet}. The lowest bit comes first. */
public final class Bitmap implements Runs {
    private final int[] words;

    public Bitmap(int[] words) {
        this.words = words;
    }

    public static int wordsFor(long bits) {
        return Math.toIntExact(Math.ceilDiv(bits, Integer.SIZE));
    }

    void set(long from, long to, boolean value) {
        for (long at = from; at < to; at = (at | (Integer.SIZE - 1)) + 1) {
            int word = (int) (at / Integer.SIZE);
            long room = to - (long) word * Integer.SIZE;
            int mask = (-1 << at) & (room >= Integer.SIZE ? -1 : ~(-1 << room));
            words[word] = value ? words[word] | mask : words[word] & ~mask;
        }
    }

    /** The first bit of a range that has the value, or else the range's end. */
    long find(boolean value, long from, long to) {
        for (long at = from; at < to; at = (at | (Integer.SIZE - 1)) + 1) {
            int word = words[(int) (at / Integer.SIZE)];
            int candidates = (value ? word : ~word) >>> at;
            if (candidates != 0) {
                return Math.min(at + Integer.numberOfTrailingZeros(candidates), to);
            }
        }
        return to;
    }

    @Override
    public boolean allMatch(Test test) {
        long size = (long) words.length * Integer.SIZE;
        for (long from = find(true, 0, size); from < size; ) {
            long to = find(false, from, size);
            if (!test.passes(from, to)) {
                return false;
            }
            from = find(true, to, size);
        }
        return true;
    }
}
