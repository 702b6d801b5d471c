package dev.sugarcube.kernels;

import dev.sugarcube.DeviceArray;
import dev.sugarcube.IntArray;
import dev.sugarcube.Launcher;
import dev.sugarcube.kernels.common.Arguments;
import dev.sugarcube.kernels.common.LambdaChecks;
import dev.sugarcube.kernels.common.Line;
import dev.sugarcube.kernels.histogram.EvenBins;
import dev.sugarcube.kernels.histogram.HistogramKernel;
import dev.sugarcube.kernels.types.ElementType;
import dev.sugarcube.kernels.types.LongType;
import dev.sugarcube.kernels.types.RealType;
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

    /**
     * Counts the bins that a function gives for the indices below a count.
     *
     * @param count how many indices there are
     * @param bins gets the counts; its length is the number of bins
     * @param binOf gives the bin for an index
     */
    public static void of(Launcher on, int count, IntArray bins, IndexFunction<Integer> binOf) {
        Objects.requireNonNull(binOf, "binOf");
        Arguments arguments = new Arguments("Histogram.of");
        arguments.requireCount(count);
        new LambdaChecks(on, arguments)
                .requireHarmless("binOf", on.effectsOf(count, 1, (i, _) -> binOf.at(i)), "bins", bins);
        HistogramKernel.count(on, count, (i, _) -> binOf.at(i), bins);
    }

    /**
     * Counts each integer in the bin of that index. Bytes and shorts are read as unsigned.
     *
     * @param bins gets the counts; its length is the number of bins
     */
    public static void ofIntegers(Launcher on, DeviceArray in, IntArray bins) {
        Arguments arguments = new Arguments("Histogram.ofIntegers");
        arguments.requireApart("bins", bins, "in", in);
        ElementType<?> type = ElementType.of(in);
        if (type instanceof RealType) {
            throw arguments.refusal("in is " + in, "count numbers that are not integers with ofRange");
        }
        Line.Source<Integer> binOf = (i, _) -> type instanceof LongType
                ? (int) Math.max(-1, Math.min(type.get(in, i).longValue(), Integer.MAX_VALUE))
                : type.get(in, i).intValue() & (-1 >>> (Integer.SIZE - type.bits()));
        HistogramKernel.count(on.unchecked(), in.length(), binOf, bins);
    }

    /**
     * Divides a range evenly among the bins. Each takes its lower edge, and the last also takes {@code high}. A value is
     * in bin {@code k} or a later one if {@code (x - low) * bins >= k * (high - low)} in the input's own arithmetic, or in
     * float for halves.
     *
     * @param bins gets the counts; its length is the number of bins
     * @param low the lower edge of the first bin
     * @param high the upper edge of the last bin
     */
    public static void ofRange(Launcher on, DeviceArray in, IntArray bins, double low, double high) {
        Arguments arguments = new Arguments("Histogram.ofRange");
        arguments.requireApart("bins", bins, "in", in);
        EvenBins.count(on, arguments, in, bins, arguments.requireReal("in", in), low, high);
    }
}
