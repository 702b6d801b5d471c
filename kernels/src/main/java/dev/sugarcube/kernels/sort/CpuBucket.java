package dev.sugarcube.kernels.sort;

/**
 * Sorts a range of codes on one thread, stably and in linear time. It sorts by insertion for as long as no code has far to go.
 * Where one has, two passes of a radix sort order the range by its leading bits, of which it takes enough to tell most codes
 * apart. A cell, which is the codes that agree in those bits, is then treated as the range was.
 *
 * @param spare holds the codes between the passes
 */
record CpuBucket(CpuKeys codes, CpuKeys spare, int start, int end) {
    private static final int MAX_INSERTION = 16;
    private static final int MAX_DIGIT_BITS = 10;
    private static final int MAX_RADIX = 1 << MAX_DIGIT_BITS;

    /** There are two to this power as many cells as codes. */
    private static final int SPARE_BITS = 4;

    /** More than there can be, since each uses up at least eight bits. */
    private static final int LEVELS = 16;

    void sort() {
        // By level, the range that has been ordered, its least code, and the bits of the distance from that which tell
        // a cell.
        int[] starts = new int[LEVELS];
        int[] ends = new int[LEVELS];
        long[] origins = new long[LEVELS];
        long[] masks = new long[LEVELS];
        starts[0] = start;
        ends[0] = end;
        int[] places = new int[2 * MAX_RADIX];
        int level = 0;
        while (true) {
            int far = insertFrom(starts[level]);
            if (far == end) {
                return;
            }
            while (far >= ends[level]) {
                level--;
            }
            int from = start;
            int to = end;
            if (level > 0) {
                long cell = (codes.bits(far) - origins[level]) & masks[level];
                from = far;
                while (from > starts[level] && ((codes.bits(from - 1) - origins[level]) & masks[level]) == cell) {
                    from--;
                }
                to = far;
                while (to < ends[level] && ((codes.bits(to) - origins[level]) & masks[level]) == cell) {
                    to++;
                }
            }
            long least = Long.MAX_VALUE;
            long greatest = Long.MIN_VALUE;
            for (int i = from; i < to; i++) {
                least = Math.min(least, codes.bits(i));
                greatest = Math.max(greatest, codes.bits(i));
            }
            int width = Long.SIZE - Long.numberOfLeadingZeros(greatest - least);
            int wanted = Integer.SIZE - Integer.numberOfLeadingZeros(to - from) + SPARE_BITS;
            int digitBits = Math.min((Math.min(width, wanted) + 1) / 2, MAX_DIGIT_BITS);
            int shift = Math.max(width - 2 * digitBits, 0);
            order(from, to, least, shift, digitBits, places);
            level++;
            // With no bits left over, the range is sorted.
            starts[level] = shift == 0 ? to : from;
            ends[level] = to;
            origins[level] = least;
            masks[level] = -1L << shift;
        }
    }

    /** Like {@link #sort}, but spares a range that insertion sorts the cost of clearing the counts. */
    void sortIfNeeded() {
        if (insertFrom(start) < end) {
            sort();
        }
    }

    /** Turns the codes into keys again. */
    void decode() {
        for (int i = start; i < end; i++) {
            codes.setBits(i, codes.flip(codes.bits(i)));
        }
    }

    /** Takes all before an index for sorted, and gives the index of the first code that has far to go, or else the end. */
    private int insertFrom(int first) {
        for (int i = Math.max(first, start + 1); i < end; i++) {
            // HotSpot hoists the checks only out of a loop that has none inside.
            while (i < end && codes.bits(i - 1) <= codes.bits(i)) {
                i++;
            }
            if (i < end) {
                long code = codes.bits(i);
                if (i - start > MAX_INSERTION && code < codes.bits(i - MAX_INSERTION - 1)) {
                    return i;
                }
                long value = codes.value(i);
                int place = i;
                do {
                    codes.set(place, codes.bits(place - 1), codes.value(place - 1));
                    place--;
                } while (place > start && code < codes.bits(place - 1));
                codes.set(place, code, value);
            }
        }
        return end;
    }

    /** @param first where its places start */
    private record Digit(long origin, int shift, int mask, int first) {
        int of(long code) {
            // The second mask changes nothing, but proves the index.
            return first + ((int) ((code - origin) >>> shift) & mask & (MAX_RADIX - 1));
        }
    }

    /** Orders a range by two digits of so many bits. */
    private void order(int from, int to, long least, int shift, int bits, int[] places) {
        int radix = 1 << bits;
        Digit low = new Digit(least, shift, radix - 1, 0);
        Digit high = new Digit(least, shift + bits, radix - 1, MAX_RADIX);
        for (int digit = 0; digit < radix; digit++) {
            places[digit] = 0;
            places[MAX_RADIX + digit] = 0;
        }
        for (int i = from; i < to; i++) {
            long code = codes.bits(i);
            places[low.of(code)]++;
            places[high.of(code)]++;
        }
        int nextLow = from;
        int nextHigh = from;
        for (int digit = 0; digit < radix; digit++) {
            int lowCount = places[digit];
            int highCount = places[MAX_RADIX + digit];
            places[digit] = nextLow;
            places[MAX_RADIX + digit] = nextHigh;
            nextLow += lowCount;
            nextHigh += highCount;
        }
        pass(codes, spare, from, to, low, places);
        pass(spare, codes, from, to, high, places);
    }

    private static void pass(CpuKeys source, CpuKeys target, int from, int to, Digit digit, int[] places) {
        for (int i = from; i < to; i++) {
            long code = source.bits(i);
            target.set(places[digit.of(code)]++, code, source.value(i));
        }
    }
}
