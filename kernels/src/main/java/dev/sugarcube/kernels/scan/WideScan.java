package dev.sugarcube.kernels.scan;

import dev.sugarcube.IntArray;
import dev.sugarcube.Launcher;
import dev.sugarcube.kernels.common.Line;
import dev.sugarcube.kernels.common.Monoid;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.common.Stretches;
import dev.sugarcube.kernels.scan.ScanKernel.Sink;
import dev.sugarcube.kernels.types.Packing;

/**
 * A scan of values that are too wide for a tile of them to stay in registers. An item totals a short stretch, the totals are
 * scanned in turn, and an item scans its stretch from the total before it.
 */
record WideScan<T>(Monoid<T> monoid, Line.Source<T> source, Stretches stretches) {
    private static final int STRETCH = 32;

    static <T> void scan(Launcher on, Monoid<T> monoid, int length, Line.Source<T> source, Sink<T> sink) {
        Stretches stretches = new Stretches(length, STRETCH);
        WideScan<T> scan = new WideScan<>(monoid, source, stretches);
        if (stretches.count() == 1) {
            on.forEach(1, stretch -> scan.scan(stretch, monoid.identity(), sink));
            return;
        }
        try (Scratch scratch = new Scratch(on)) {
            Packing<T> packing = monoid.packing();
            IntArray totals = scratch.ints((long) stretches.count() * packing.words());
            on.forEach(
                    stretches.count(),
                    stretch -> packing.write(totals, stretch, scan.scan(stretch, monoid.identity(), (_, _, _) -> {})));
            scan(
                    on,
                    monoid,
                    stretches.count(),
                    (index, _) -> packing.read(totals, index),
                    (index, before, _) -> packing.write(totals, index, before));
            on.forEach(stretches.count(), stretch -> scan.scan(stretch, packing.read(totals, stretch), sink));
        }
    }

    private T scan(int stretch, T earlier, Sink<T> sink) {
        return CpuScan.inOrder(monoid, source, stretches, stretch, earlier, sink);
    }
}
