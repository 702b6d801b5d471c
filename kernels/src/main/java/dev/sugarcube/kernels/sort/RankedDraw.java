package dev.sugarcube.kernels.sort;

import dev.sugarcube.DeviceArray;
import dev.sugarcube.IntArray;
import dev.sugarcube.Launcher;
import dev.sugarcube.LongArray;
import dev.sugarcube.kernels.common.Divisor;
import dev.sugarcube.kernels.common.Monoid;
import dev.sugarcube.kernels.scan.ScanKernel;
import dev.sugarcube.kernels.types.ElementType;
import dev.sugarcube.kernels.types.RealType;
import java.io.Serializable;

/**
 * Draws from rows of weights in descending order. The weights become longs, whose sums are the same in any order and so on
 * every device.
 *
 * @param k the length of a row
 * @param least each row's least weight, before it was cut
 * @param sums gets the prefix sums of all rows together, which may wrap round
 */
public record RankedDraw<T extends Number>(
        RealType<T> type, DeviceArray weights, int k, DeviceArray least, LongArray sums) {
    /** Random bits for each row. */
    public interface Bits extends Serializable {
        long of(int row);
    }

    /** Twice a row's sum is still a long. */
    private static final int SUM_BITS = Long.SIZE - 2;

    /** Covers the rounding of a share, so that nine of ten equal weights have 0.9, although that double is a little more. */
    private static final double SLACK = 0x1p-52;

    /** Gives each row one of its positions, from the first weights that have a share of its sum. */
    public void run(Launcher on, double share, Bits random, IntArray positions, DeviceArray drawn) {
        Divisor rows = Divisor.of(k);
        ScanKernel.scan(
                on.unchecked(),
                Monoid.sum(ElementType.longs()),
                weights.length(),
                (index, _) -> whole(rows.quotient(index), index),
                (index, _, through) -> sums.set(index, through),
                false);
        long dropped = share == 1 ? 0 : (long) Math.scalb(1 - share + SLACK, Long.SIZE - 1);
        on.unchecked().forEach(drawn.length(), row -> {
            check(row);
            long total = sum(row, k - 1);
            long needed = total - part(total, dropped);
            long kept = sum(row, Bisection.first(k - 1, place -> sum(row, place) >= needed));
            long target = part(kept, random.of(row) >>> 1);
            ElementType.store(
                    drawn, row, positions.get(row * k + Bisection.first(k - 1, place -> sum(row, place) > target)));
        });
    }

    private void check(int row) {
        T lowest = type.get(least, row);
        T highest = type.get(weights, row * k);
        boolean isNegative = type.isLess(lowest, type.zero());
        if (isNegative || !type.isLess(type.zero(), highest) || !type.isLess(highest, type.greatest())) {
            throw new IllegalArgumentException("Sampling.draw: row " + row + " has probabilities from " + lowest
                    + " to " + highest + ", but they must be finite, none negative, and not all zero");
        }
    }

    /** A weight times a power of two. It takes two steps, since the row's largest may be subnormal. */
    private long whole(int row, int index) {
        T highest = type.get(weights, row * k);
        T coarse = type.powerOfTwo(-type.exponent(highest));
        int room = SUM_BITS - (Integer.SIZE - Integer.numberOfLeadingZeros(k));
        T fine = type.powerOfTwo(room - 1 - type.exponent(type.times(highest, coarse)));
        return type.times(type.times(type.get(weights, index), coarse), fine).longValue();
    }

    /** Of a row, up to a place and at it. */
    private long sum(int row, int place) {
        return sums.get(row * k + place) - (row == 0 ? 0 : sums.get(row * k - 1));
    }

    /** Rounds down. The fraction is in units of 2^-63. */
    private static long part(long sum, long fraction) {
        return Math.multiplyHigh(2 * sum, fraction);
    }
}
