package dev.sugarcube.kernels;

import dev.sugarcube.DeviceArray;
import dev.sugarcube.IntArray;
import dev.sugarcube.KernelEffects;
import dev.sugarcube.Launcher;
import dev.sugarcube.RecordArray;
import dev.sugarcube.Reduction;
import dev.sugarcube.kernels.common.Arguments;
import dev.sugarcube.kernels.common.LambdaChecks;
import dev.sugarcube.kernels.common.Monoid;
import dev.sugarcube.kernels.common.Operator;
import dev.sugarcube.kernels.common.RecordMonoids;
import dev.sugarcube.kernels.segments.Aggregate;
import dev.sugarcube.kernels.segments.Offsets;
import dev.sugarcube.kernels.segments.Results;
import dev.sugarcube.kernels.segments.SegmentedScan;
import dev.sugarcube.kernels.sort.KeyOrder;
import dev.sugarcube.kernels.types.ElementType;
import java.util.Objects;

/**
 * Reduces or scans each segment of an array by itself.
 *
 * {@snippet :
 * IntArray offsets = gpu.ints(new int[] {0, 2, 2, 5});     // 2, 0 and 3 elements
 * Segments.sum(gpu, x, offsets, totals);
 * Segments.inclusiveSum(gpu, x, offsets, runningTotals);
 * }
 *
 * <p>Segment {@code s} runs from {@code offsets[s]} up to {@code offsets[s + 1]}. The offsets start at 0, never fall, and
 * end at the number of elements; any others are a fault that names a segment. Segments may be empty, and their lengths do
 * not affect how evenly the work is shared. Outputs have a type as in {@link Reduce}. Elements are combined in their
 * order, so no operation need commute.
 */
public final class Segments {
    private Segments() {}

    /**
     * Each segment's sum, which is zero for an empty one.
     *
     * @param out has an element for each segment
     */
    public static void sum(Launcher on, DeviceArray in, IntArray offsets, DeviceArray out) {
        reduce(on, arguments("sum"), Reduction.SUM, in, offsets, out);
    }

    /** Like {@link #sum}, by {@link Math#min}. An empty segment gets the output's greatest value. */
    public static void min(Launcher on, DeviceArray in, IntArray offsets, DeviceArray out) {
        reduce(on, arguments("min"), Reduction.MIN, in, offsets, out);
    }

    /** Like {@link #sum}, by {@link Math#max}. An empty segment gets the output's least value. */
    public static void max(Launcher on, DeviceArray in, IntArray offsets, DeviceArray out) {
        reduce(on, arguments("max"), Reduction.MAX, in, offsets, out);
    }

    /**
     * Combines a function's values for each segment's indices, without storing them.
     *
     * @param count how many indices there are
     * @param out has an element for each segment
     * @param identity what changes no value that it is combined with, as an int, long, float or double to suit the output
     * @param combiner associative, with the earlier value on the left
     */
    public static <T extends Number> void fold(
            Launcher on,
            int count,
            IntArray offsets,
            DeviceArray out,
            T identity,
            IndexFunction<T> element,
            Combiner<T> combiner) {
        Arguments arguments = arguments("fold");
        Offsets segments = checkTotals(arguments, count, offsets, out);
        new LambdaChecks(on, arguments).requireHarmless("element", effectsOf(on, count, element), "out", out);
        new Aggregate<>(monoid(on, arguments, identity, combiner, out), (index, _) -> element.at(index))
                .reduce(on, segments, out);
    }

    /** Like {@link #fold(Launcher, int, IntArray, DeviceArray, Number, IndexFunction, Combiner)}, for records. */
    public static <T> void fold(
            Launcher on,
            int count,
            IntArray offsets,
            RecordArray<T> out,
            T identity,
            IndexFunction<T> element,
            Combiner<T> combiner) {
        Arguments arguments = arguments("fold");
        Offsets segments = checkTotals(arguments, count, offsets, out.columns().getFirst());
        out.columns().forEach(column -> arguments.requireApart("out", column, "offsets", offsets));
        new LambdaChecks(on, arguments).requireHarmless("element", effectsOf(on, count, element), "out", out);
        Operator<T> operator = Objects.requireNonNull(combiner, "combiner")::combine;
        SegmentedScan.run(
                on,
                segments,
                RecordMonoids.of(on, arguments, identity, operator, out),
                (index, _) -> element.at(index),
                new Results.Totals<>((segment, total) -> out.set(segment, total)));
    }

    /**
     * Sets each element to the sum of its segment up to its index, and at it.
     *
     * @param out has the input's length, and may be the input
     */
    public static void inclusiveSum(Launcher on, DeviceArray in, IntArray offsets, DeviceArray out) {
        scan(on, arguments("inclusiveSum"), Aggregate.of(on, Reduction.SUM, in, out), in, offsets, out, true);
    }

    /** Like {@link #inclusiveSum}, without each element's own value. */
    public static void exclusiveSum(Launcher on, DeviceArray in, IntArray offsets, DeviceArray out) {
        scan(on, arguments("exclusiveSum"), Aggregate.of(on, Reduction.SUM, in, out), in, offsets, out, false);
    }

    /**
     * Like {@link #inclusiveSum}, with any operation.
     *
     * @param identity what changes no value that it is combined with, as an int, long, float or double to suit the output
     * @param combiner associative, with the earlier value on the left
     */
    public static <T extends Number> void inclusive(
            Launcher on, DeviceArray in, IntArray offsets, DeviceArray out, T identity, Combiner<T> combiner) {
        scan(on, arguments("inclusive"), in, offsets, out, identity, combiner, true);
    }

    /** Like {@link #inclusive}, without each element's own value. The first of each segment gets the identity. */
    public static <T extends Number> void exclusive(
            Launcher on, DeviceArray in, IntArray offsets, DeviceArray out, T identity, Combiner<T> combiner) {
        scan(on, arguments("exclusive"), in, offsets, out, identity, combiner, false);
    }

    /**
     * Makes a segment of each run of equal neighbours. Keys are equal as for a {@link Sort}: all NaNs are, and -0.0 and 0.0 are not.
     *
     * @param offsets has one element more than the keys, since all may differ. The segments after the last run are empty.
     * @param count an array of one int, which gets the number of runs
     */
    public static void ofRuns(Launcher on, DeviceArray keys, IntArray offsets, IntArray count) {
        Arguments arguments = arguments("ofRuns");
        int length = keys.length();
        if (offsets.longLength() != length + 1L) {
            throw arguments.refusal(
                    "offsets has length " + offsets.longLength() + ", but all " + length + " keys may differ",
                    "give offsets the length " + (length + 1L) + ", or pass a slice");
        }
        arguments.requireLength("count", count, 1, "it takes one number");
        arguments.requireApart("offsets", offsets, "keys", keys);
        arguments.requireApart("count", count, "keys", keys);
        arguments.requireApart("count", count, "offsets", offsets);
        KeyOrder order = KeyOrder.of(keys, false);
        on.forEach(offsets.length(), i -> offsets.set(i, length));
        Filter.indices(
                on,
                length,
                offsets.slice(0, length),
                count,
                i -> i == 0 || !order.codeAt(keys, i).equals(order.codeAt(keys, Math.max(i - 1, 0))));
    }

    static KernelEffects effectsOf(Launcher on, int count, IndexFunction<?> element) {
        Objects.requireNonNull(element, "element");
        return on.effectsOf(count, 1, (i, _) -> element.at(i));
    }

    static <T extends Number> Monoid<T> monoid(
            Launcher on, Arguments arguments, T identity, Combiner<T> combiner, DeviceArray out) {
        ElementType<T> type = arguments.requireTypeOf(identity, out);
        Operator<T> operator = Objects.requireNonNull(combiner, "combiner")::combine;
        new LambdaChecks(on, arguments).requireMonoid(type, identity, operator, false, Arguments.line(out));
        return new Monoid<>(type, identity, operator);
    }

    private static void reduce(
            Launcher on, Arguments arguments, Reduction op, DeviceArray in, IntArray offsets, DeviceArray out) {
        Offsets segments = checkTotals(arguments, in.length(), offsets, out);
        arguments.requireWidening(in, out);
        arguments.requireApart("out", out, "in", in);
        Aggregate.of(on, op, in, out).reduce(on.unchecked(), segments, out);
    }

    private static <T extends Number> void scan(
            Launcher on,
            Arguments arguments,
            DeviceArray in,
            IntArray offsets,
            DeviceArray out,
            T identity,
            Combiner<T> combiner,
            boolean inclusive) {
        ElementType<T> type = arguments.requireTypeOf(identity, out);
        Monoid<T> monoid = monoid(on, arguments, identity, combiner, out);
        scan(on, arguments, new Aggregate<>(monoid, (index, _) -> type.load(in, index)), in, offsets, out, inclusive);
    }

    private static void scan(
            Launcher on,
            Arguments arguments,
            Aggregate<?> aggregate,
            DeviceArray in,
            IntArray offsets,
            DeviceArray out,
            boolean inclusive) {
        Offsets segments = check(arguments, in.length(), offsets, out);
        Scan.check(arguments, in, out);
        aggregate.scan(on, segments, out, inclusive, in.overlaps(out));
    }

    private static Offsets checkTotals(Arguments arguments, int count, IntArray offsets, DeviceArray out) {
        Offsets segments = check(arguments, count, offsets, out);
        arguments.requireLength(
                "out",
                out,
                segments.segments(),
                offsets.length() + " offsets make " + segments.segments() + " segments");
        return segments;
    }

    private static Offsets check(Arguments arguments, int count, IntArray offsets, DeviceArray out) {
        arguments.requireCount(count);
        if (offsets.length() < (count == 0 ? 1 : 2)) {
            throw arguments.refusal(
                    "offsets has length " + offsets.length() + ", which cannot cover " + count + " elements",
                    "pass where each segment starts, and then where the last ends");
        }
        arguments.requireApart("out", out, "offsets", offsets);
        return new Offsets(offsets, count);
    }

    private static Arguments arguments(String call) {
        return new Arguments("Segments." + call);
    }
}
