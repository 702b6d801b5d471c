package dev.sugarcube.kernels;

import dev.sugarcube.DeviceArray;
import dev.sugarcube.IntArray;
import dev.sugarcube.Launcher;
import java.util.Objects;

/**
 * Counts how many values fall in each bin. The output's length is the number of bins, and a value that belongs in none
 * is not counted.
 *
 * {@snippet :
 * Histogram.ofIntegers(gpu, labels, counts);
 * Histogram.ofRange(gpu, heights, counts, 0, 2.5);
 * Histogram.of(gpu, n, counts, i -> pixels.get(i) >>> 24);
 * }
 */
public final class Histogram {
    private Histogram() {}

    /** Counts the bins that a function gives for the indices below a count. */
    public static void of(Launcher on, int count, IntArray bins, IndexFunction<Integer> binOf) {
        Objects.requireNonNull(binOf, "binOf");
        Arguments arguments = new Arguments("Histogram.of");
        arguments.requireCount(count);
        new Lambdas(on, arguments)
                .requireHarmless("binOf", on.effectsOf(count, 1, (i, _) -> binOf.at(i)), "bins", bins);
        HistogramKernel.count(on, count, binOf, bins);
    }

    /** Counts each integer in the bin of that index. Bytes and shorts are read as unsigned. */
    public static void ofIntegers(Launcher on, DeviceArray in, IntArray bins) {
        Arguments arguments = new Arguments("Histogram.ofIntegers");
        arguments.requireApart("bins", bins, "in", in);
        ElementType<?> type = ElementType.of(in);
        if (type instanceof RealType) {
            throw arguments.refusal("in is " + in, "count numbers that are not integers with ofRange");
        }
        IndexFunction<Integer> binOf = i -> type instanceof LongType
                ? (int) Math.max(-1, Math.min(type.get(in, i).longValue(), Integer.MAX_VALUE))
                : type.get(in, i).intValue() & (-1 >>> (Integer.SIZE - type.bits()));
        HistogramKernel.count(on.unchecked(), in.length(), binOf, bins);
    }

    /**
     * Divides a range evenly among the bins. Each takes its lower edge, and the last also takes {@code high}. A value is
     * in bin {@code k} or a later one if {@code (x - low) * bins >= k * (high - low)} in the input's own arithmetic, or in
     * float for halves.
     */
    public static void ofRange(Launcher on, DeviceArray in, IntArray bins, double low, double high) {
        Arguments arguments = new Arguments("Histogram.ofRange");
        arguments.requireApart("bins", bins, "in", in);
        inRange(on, arguments, in, bins, arguments.requireReal("in", in), low, high);
    }

    private static <T extends Number> void inRange(
            Launcher on,
            Arguments arguments,
            DeviceArray in,
            IntArray bins,
            RealType<T> type,
            double low,
            double high) {
        T from = type.cast(low);
        T to = type.cast(high);
        if (!(type.isLess(from, to) && Double.isFinite(from.doubleValue()) && Double.isFinite(to.doubleValue()))) {
            throw arguments.refusal(
                    "the range from " + from + " to " + to + " cannot be divided into bins",
                    "give finite bounds, with low below high");
        }
        int last = bins.length() - 1;
        // A power of two keeps all from overflowing and underflowing, without changing how it rounds.
        T unit = type.powerOfTwo(-Math.max(type.exponent(from), type.exponent(to)));
        T start = type.times(from, unit);
        T span = type.minus(type.times(to, unit), start);
        T count = type.cast(bins.length());
        T scale = type.dividedBy(count, span);
        HistogramKernel.count(
                on.unchecked(),
                in.length(),
                i -> {
                    T x = type.load(in, i);
                    T offset = type.minus(type.times(x, unit), start);
                    // The scale is rounded, so next to an edge this can be one off.
                    int guess = Math.min(type.times(offset, scale).intValue(), last);
                    T place = type.times(offset, count);
                    int below = type.isLess(place, type.times(type.cast(guess), span)) ? 1 : 0;
                    int above = type.isLess(place, type.times(type.cast(guess + 1), span)) ? 0 : 1;
                    int bin = Math.min(guess - below + above, last);
                    return type.isNaN(x) || type.isLess(x, from) || type.isLess(to, x) ? -1 : bin;
                },
                bins);
    }
}
