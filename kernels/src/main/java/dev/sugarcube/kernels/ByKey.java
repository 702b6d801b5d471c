package dev.sugarcube.kernels;

import dev.sugarcube.DeviceArray;
import dev.sugarcube.IntArray;
import dev.sugarcube.Launcher;
import dev.sugarcube.Reduction;
import dev.sugarcube.kernels.common.Arguments;
import dev.sugarcube.kernels.common.Gather;
import dev.sugarcube.kernels.common.LambdaChecks;
import dev.sugarcube.kernels.common.Line;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.segments.Aggregate;
import dev.sugarcube.kernels.segments.Offsets;
import dev.sugarcube.kernels.sort.Sorter;
import dev.sugarcube.kernels.types.ElementType;
import org.jspecify.annotations.Nullable;

/**
 * Finds the distinct keys of an array, and combines the values that belong to each.
 *
 * {@snippet :
 * ByKey.unique(gpu, words, vocabulary, frequencies, count);
 * ByKey.sum(gpu, customers, amounts, distinctCustomers, totals, count);
 * }
 *
 * <p>The keys may have any order, since a call {@linkplain Sort sorts} them. All NaNs are one key, and -0.0 and 0.0 are
 * two. The distinct keys go to the start of {@code uniqueKeys} in ascending order, their results to the start of the other
 * output, and their number to {@code count}, an array of one int. Those outputs have the length of the keys, since all may
 * differ, and the rest of them is left alone. They may overlap the inputs. For keys that already lie together, {@link
 * Segments#ofRuns} saves the sort.
 */
public final class ByKey {
    private ByKey() {}

    /** Lists the distinct keys. */
    public static <K extends DeviceArray> void unique(Launcher on, K keys, K uniqueKeys, IntArray count) {
        check(arguments("unique"), keys, uniqueKeys, count);
        try (Scratch scratch = new Scratch(on)) {
            Groups.of(on, scratch, keys, null).writeKeys(on, uniqueKeys, count);
        }
    }

    /**
     * Lists the distinct keys, and how often each occurs.
     *
     * @param counts ints or longs
     */
    public static <K extends DeviceArray> void unique(
            Launcher on, K keys, K uniqueKeys, DeviceArray counts, IntArray count) {
        Arguments arguments = arguments("unique");
        check(arguments, keys, uniqueKeys, "counts", counts, count);
        arguments.requireIndices("counts", counts);
        try (Scratch scratch = new Scratch(on)) {
            Groups groups = Groups.of(on, scratch, keys, null);
            IntArray offsets = groups.offsets();
            groups.writeKeys(on, uniqueKeys, count);
            Gather.first(on, groups.found(), counts, count, (group, _) -> offsets.get(group + 1) - offsets.get(group));
        }
    }

    /**
     * Adds up each key's values.
     *
     * @param out has a type as in {@link Reduce}
     */
    public static <K extends DeviceArray> void sum(
            Launcher on, K keys, DeviceArray values, K uniqueKeys, DeviceArray out, IntArray count) {
        reduce(on, arguments("sum"), Reduction.SUM, keys, values, uniqueKeys, out, count);
    }

    /** Like {@link #sum}, by {@link Math#min}. */
    public static <K extends DeviceArray> void min(
            Launcher on, K keys, DeviceArray values, K uniqueKeys, DeviceArray out, IntArray count) {
        reduce(on, arguments("min"), Reduction.MIN, keys, values, uniqueKeys, out, count);
    }

    /** Like {@link #sum}, by {@link Math#max}. */
    public static <K extends DeviceArray> void max(
            Launcher on, K keys, DeviceArray values, K uniqueKeys, DeviceArray out, IntArray count) {
        reduce(on, arguments("max"), Reduction.MAX, keys, values, uniqueKeys, out, count);
    }

    /**
     * Combines a function's values for each key's indices, in the order of those.
     *
     * @param identity what changes no value that it is combined with, as an int, long, float or double to suit the output
     * @param element takes an index among the keys
     * @param combiner associative, with the earlier value on the left
     */
    public static <K extends DeviceArray, T extends Number> void fold(
            Launcher on,
            K keys,
            K uniqueKeys,
            DeviceArray out,
            IntArray count,
            T identity,
            IndexFunction<T> element,
            Combiner<T> combiner) {
        Arguments arguments = arguments("fold");
        check(arguments, keys, uniqueKeys, "out", out, count);
        // The lambda is done before the outputs are written, so it may read them.
        new LambdaChecks(on, arguments).requireNoWrites("element", Segments.effectsOf(on, keys.length(), element));
        Aggregate<T> aggregate = new Aggregate<>(
                Segments.monoid(on, arguments, identity, combiner, out), (index, _) -> element.at(index));
        combine(on, aggregate, keys, uniqueKeys, out, count);
    }

    private static void reduce(
            Launcher on,
            Arguments arguments,
            Reduction op,
            DeviceArray keys,
            DeviceArray values,
            DeviceArray uniqueKeys,
            DeviceArray out,
            IntArray count) {
        check(arguments, keys, uniqueKeys, "out", out, count);
        arguments.requireLength("values", values, keys.length(), "keys has length " + keys.length());
        arguments.requireWidening("values", values, out);
        combine(on.unchecked(), Aggregate.of(on, op, values, out), keys, uniqueKeys, out, count);
    }

    private static <T extends Number> void combine(
            Launcher on,
            Aggregate<T> aggregate,
            DeviceArray keys,
            DeviceArray uniqueKeys,
            DeviceArray out,
            IntArray count) {
        int length = keys.length();
        try (Scratch scratch = new Scratch(on)) {
            IntArray order = scratch.ints(length);
            Groups groups = Groups.of(on, scratch, keys, order);
            DeviceArray totals = scratch.like(out, length);
            Line.Source<T> source = aggregate.source();
            new Aggregate<>(aggregate.monoid(), (place, _) -> source.at(Gather.indexAt(order, place), place))
                    .reduce(on, new Offsets(groups.offsets(), length), totals);
            groups.writeKeys(on, uniqueKeys, count);
            Gather.first(on, groups.found(), out, count, (group, _) -> ElementType.loadBits(totals, group));
        }
    }

    /** The sorted keys, with their runs. */
    private record Groups(DeviceArray sorted, IntArray offsets, IntArray found) {
        static Groups of(Launcher on, Scratch scratch, DeviceArray keys, @Nullable IntArray order) {
            Groups groups =
                    new Groups(scratch.like(keys, keys.length()), scratch.ints(keys.length() + 1L), scratch.ints(1));
            Sorter.sort(on, keys, groups.sorted, null, order);
            Segments.ofRuns(on, groups.sorted, groups.offsets, groups.found);
            return groups;
        }

        void writeKeys(Launcher on, DeviceArray uniqueKeys, IntArray count) {
            IntArray starts = offsets.slice(0, sorted.length());
            Gather.first(
                    on,
                    found,
                    uniqueKeys,
                    count,
                    (group, _) -> ElementType.loadBits(sorted, Gather.indexAt(starts, group)));
        }
    }

    private static void check(
            Arguments arguments,
            DeviceArray keys,
            DeviceArray uniqueKeys,
            String name,
            DeviceArray out,
            IntArray count) {
        check(arguments, keys, uniqueKeys, count);
        arguments.requireLength(name, out, keys.length(), "all " + keys.length() + " keys may differ");
        arguments.requireApart(name, out, "uniqueKeys", uniqueKeys);
        arguments.requireApart("count", count, name, out);
    }

    private static void check(Arguments arguments, DeviceArray keys, DeviceArray uniqueKeys, IntArray count) {
        if (keys.length() == Integer.MAX_VALUE) {
            throw arguments.refusal("keys has length " + keys.length(), "pass at most 2^31 - 2 keys");
        }
        arguments.requireType("uniqueKeys", uniqueKeys, "keys", keys);
        arguments.requireLength("uniqueKeys", uniqueKeys, keys.length(), "all " + keys.length() + " keys may differ");
        arguments.requireLength("count", count, 1, "it takes one number");
        arguments.requireApart("count", count, "uniqueKeys", uniqueKeys);
    }

    private static Arguments arguments(String call) {
        return new Arguments("ByKey." + call);
    }
}
