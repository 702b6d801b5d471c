package dev.sugarcube.kernels.convolution;

import dev.sugarcube.Comptime;
import dev.sugarcube.DeviceArray;
import dev.sugarcube.DeviceInfo;
import dev.sugarcube.Kernel1D;
import dev.sugarcube.Launcher;
import dev.sugarcube.Layout;
import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.common.Divisor;
import dev.sugarcube.kernels.common.GroupSizes;
import dev.sugarcube.kernels.common.Lines;
import dev.sugarcube.kernels.common.Monoid;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.convolution.Spots.Spot;
import dev.sugarcube.kernels.product.Finish;
import dev.sugarcube.kernels.reduce.ReduceKernel;
import dev.sugarcube.kernels.types.Cells;
import dev.sugarcube.kernels.types.ElementType;
import dev.sugarcube.kernels.types.RealType;
import java.io.Serializable;

/**
 * Like a {@link Sweep}, for few spots that each combine many terms. An item takes a part of one spot's terms, and a reduction
 * combines the parts.
 *
 * @param length the terms of a part, at most
 * @param interleaves whether neighbouring items take neighbouring terms, rather than neighbouring spots
 */
record SharedSweep<T extends Number>(
        RealType<T> type,
        Monoid<T> monoid,
        Spots spots,
        Terms<T> terms,
        int termCount,
        Divisor spotCount,
        Divisor parts,
        int length,
        @Comptime boolean interleaves,
        DeviceArray partial)
        implements Kernel1D {
    interface Terms<T> extends Serializable {
        void accumulate(Spot spot, int term, Cells<T> totals);
    }

    /** No shorter part repays its start and its partial results. */
    private static final int MIN_LENGTH = 16;

    /** In a longer part, late terms would drown in the rounding of the total. */
    private static final int MAX_LENGTH = 2048;

    /** It does not depend on the cores, so the sums do not either. */
    private static final int CPU_ITEMS = 1 << 10;

    private static final int MAX_PARTIAL_RESULTS = 1 << 24;

    /** Whether a plain sweep would leave the device idle, or round too much. */
    static boolean suits(DeviceInfo info, Spots spots, int termCount) {
        return partsFor(info, spots, termCount) >= (termCount > MAX_LENGTH ? 2 : MIN_LENGTH);
    }

    private static int partsFor(DeviceInfo info, Spots spots, int termCount) {
        int items = info.runsInJvm() ? CPU_ITEMS : GroupSizes.busyItems(info);
        int wanted = Math.max(Math.min(items / spots.count(), termCount / MIN_LENGTH), termCount / MAX_LENGTH + 1);
        return Math.max(Math.min(wanted, MAX_PARTIAL_RESULTS / spots.width() / spots.count()), 1);
    }

    static <T extends Number> void run(
            Launcher on,
            RealType<T> type,
            Monoid<T> monoid,
            Spots spots,
            int termCount,
            Terms<T> terms,
            Finish<T> finish) {
        DeviceInfo info = on.device().info();
        int length = Math.ceilDiv(termCount, partsFor(info, spots, termCount));
        int parts = Math.ceilDiv(termCount, length);
        if (parts == 1) {
            Sweep.Body<T> whole = (spot, totals) -> accumulate(monoid, terms, spot, 0, 1, termCount, totals);
            Sweep.run(on, type, spots, whole, finish);
            return;
        }
        int lanes = spots.count() * spots.width();
        try (Scratch scratch = new Scratch(on)) {
            DeviceArray partial = scratch.array(type, (long) parts * lanes);
            on.unchecked()
                    .forEach(
                            spots.count() * parts,
                            new SharedSweep<>(
                                    type,
                                    monoid,
                                    spots,
                                    terms,
                                    termCount,
                                    Divisor.of(spots.count()),
                                    Divisor.of(parts),
                                    length,
                                    !spots.isByPixel() && !info.runsInJvm(),
                                    partial));
            ReduceKernel.reduce(
                    on,
                    monoid,
                    Lines.of(Layout.of(parts, lanes), 0),
                    (index, _) -> type.load(partial, index),
                    (lane, total) -> spots.store(spots.get(lane / spots.width()), lane % spots.width(), total, finish));
        }
    }

    @Override
    public void run(int item) {
        int number = interleaves ? parts.quotient(item) : spotCount.remainder(item);
        int part = interleaves ? parts.remainder(item) : spotCount.quotient(item);
        int first = interleaves ? part : part * length;
        int count = interleaves ? parts.quotient(termCount - 1 - first) + 1 : Math.min(length, termCount - first);
        Cells<T> totals = type.local(spots.width());
        accumulate(monoid, terms, spots.get(number), first, interleaves ? parts.value() : 1, count, totals);
        int start = (part * spotCount.value() + number) * spots.width();
        for (@Unroll int lane = 0; lane < spots.width(); lane++) {
            ElementType.store(partial, start + lane, totals.get(lane));
        }
    }

    private static <T> void accumulate(
            Monoid<T> monoid, Terms<T> terms, Spot spot, int first, int step, int count, Cells<T> totals) {
        for (@Unroll int lane = 0; lane < totals.length(); lane++) {
            totals.set(lane, monoid.identity());
        }
        for (int i = 0; i < count; i++) {
            terms.accumulate(spot, first + i * step, totals);
        }
    }
}
