package dev.sugarcube.kernels.sort;

import dev.sugarcube.DeviceArray;
import dev.sugarcube.IntArray;
import dev.sugarcube.Launcher;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.common.Stretches;

/**
 * Sorts lines on a CPU, as dense codes with their positions, by which it then gathers the entries. A thread takes whole
 * lines, unless they are too few and long for that.
 */
record CpuLineSort(KeyOrder order, Entries in, Entries out) {
    /** @param in may overlap the output */
    static void sort(Launcher on, KeyOrder order, Entries in, Entries out) {
        try (Scratch scratch = new Scratch(on)) {
            CpuLineSort sort = new CpuLineSort(order, in.overlaps(out) ? in.copy(on, scratch) : in, out);
            if (in.length() > CpuSort.MAX_UNDEALT && in.count() < Stretches.threads(on)) {
                sort.inTurn(on, scratch);
            } else {
                sort.sideBySide(on, scratch);
            }
        }
    }

    private void inTurn(Launcher on, Scratch scratch) {
        int length = in.length();
        DeviceArray codes = scratch.array(order.type().bitsType(), length);
        DeviceArray sorted = scratch.like(codes, length);
        IntArray positions = scratch.ints((long) in.count() * length);
        CpuKeys keys = new CpuKeys(codes, null);
        for (int next = 0; next < in.count(); next++) {
            int line = next;
            on.forEach(length, i -> keys.setBits(i, code(in.get(line), i)));
            CpuSort.sort(on, keys, new CpuKeys(sorted, positions.slice((long) line * length, length)), false);
        }
        on.forEach(
                out.length(),
                out.count(),
                (i, line) -> out.get(line).copy(i, in.get(line), positions.get(line * length + i)));
    }

    private void sideBySide(Launcher on, Scratch scratch) {
        int length = in.length();
        Stretches stretches = Stretches.atMost(4 * Stretches.threads(on), in.count(), 1);
        CpuKeys codes = spare(scratch, stretches.count() * length);
        CpuKeys spare = spare(scratch, stretches.count() * length);
        on.forEach(stretches.count(), stretch -> {
            int start = stretch * length;
            CpuBucket bucket = new CpuBucket(codes, spare, start, start + length);
            for (int i = 0; i < stretches.length(stretch); i++) {
                int line = stretches.start(stretch) + i;
                Entries.Row from = in.get(line);
                for (int position = 0; position < length; position++) {
                    codes.set(start + position, code(from, position), position);
                }
                bucket.sortIfNeeded();
                Entries.Row to = out.get(line);
                for (int place = 0; place < out.length(); place++) {
                    to.copy(place, from, (int) codes.value(start + place));
                }
            }
        });
    }

    private CpuKeys spare(Scratch scratch, int length) {
        return new CpuKeys(scratch.array(order.type().bitsType(), length), scratch.ints(length));
    }

    private long code(Entries.Row row, int position) {
        return order.code(row.key(position)).longValue();
    }
}
