package dev.sugarcube.kernels;

import dev.sugarcube.DeviceArray;
import dev.sugarcube.DeviceInfo;
import dev.sugarcube.IntArray;
import dev.sugarcube.Launcher;
import dev.sugarcube.LongArray;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Sorts arrays of any type in ascending order, by radix.
 *
 * {@snippet :
 * Sort.keys(gpu, x, x);
 * Sort.withIndices(gpu, scores, sorted, ranking);
 * }
 *
 * <p>The order is that of {@link java.util.Arrays#sort}: -0.0 comes before 0.0, and NaNs come last. Equal keys keep
 * their order, all NaNs counting as equal, and every element keeps its bits. Outputs have the length of the keys, and
 * may overlap the inputs. A call borrows about as much memory as its outputs have.
 */
public final class Sort {
    private static final int MAX_RADIX = 256;

    /** Each subgroup has a tally for each digit, in shared memory. */
    private static final int MAX_TALLIES = 2048;

    /** An item's keys. Many make long runs of each digit, but are slow to compile and leave a GPU idle on few keys. */
    private static final int MANY_WORDS = 24;

    private static final int WORDS = 8;
    private static final int MANY_KEYS = 1 << 21;
    private static final int SHARED_BYTES_FOR_MANY = 36 << 10;

    private Sort() {}

    /** Sorts the keys. */
    public static <A extends DeviceArray> void keys(Launcher on, A keys, A sortedKeys) {
        check(new Arguments("Sort.keys"), keys, sortedKeys);
        sort(on, keys, sortedKeys, null, null);
    }

    /** Sorts the keys, and moves each one's value with it. */
    public static <K extends DeviceArray, V extends DeviceArray> void pairs(
            Launcher on, K keys, V values, K sortedKeys, V sortedValues) {
        Arguments arguments = new Arguments("Sort.pairs");
        check(arguments, keys, sortedKeys);
        requireBeside(arguments, "values", values, keys);
        requireBeside(arguments, "sortedValues", sortedValues, keys);
        arguments.requireType("sortedValues", sortedValues, "values", values);
        arguments.requireApart("sortedValues", sortedValues, "sortedKeys", sortedKeys);
        sort(on, keys, sortedKeys, values, sortedValues);
    }

    /**
     * Sorts the keys, and tells the index that each had.
     *
     * @param indices of ints or longs
     */
    public static <A extends DeviceArray> void withIndices(Launcher on, A keys, A sortedKeys, DeviceArray indices) {
        Arguments arguments = new Arguments("Sort.withIndices");
        check(arguments, keys, sortedKeys);
        requireBeside(arguments, "indices", indices, keys);
        if (!(indices instanceof IntArray || indices instanceof LongArray)) {
            throw arguments.refusal("indices is " + indices, "pass ints or longs");
        }
        arguments.requireApart("indices", indices, "sortedKeys", sortedKeys);
        sort(on, keys, sortedKeys, null, indices);
    }

    private static void check(Arguments arguments, DeviceArray keys, DeviceArray sortedKeys) {
        arguments.requireType("sortedKeys", sortedKeys, "keys", keys);
        requireBeside(arguments, "sortedKeys", sortedKeys, keys);
    }

    private static void requireBeside(Arguments arguments, String name, DeviceArray array, DeviceArray keys) {
        arguments.requireLength(name, array, keys.length(), "keys has length " + keys.length());
    }

    /** Without values, any sorted values are the indices. */
    private static void sort(
            Launcher on,
            DeviceArray keys,
            DeviceArray sortedKeys,
            @Nullable DeviceArray values,
            @Nullable DeviceArray sortedValues) {
        int length = keys.length();
        if (length == 0) {
            return;
        }
        DeviceInfo info = on.device().info();
        int radix = radixFor(on);
        int digitBits = Integer.numberOfTrailingZeros(radix);
        int digitCount = Math.ceilDiv(ElementType.of(keys).bits(), digitBits);
        // The passes write to temporaries and outputs in turn. Repeating the last digit lets a temporary go first.
        boolean overlaps = Stream.of(keys, values)
                .filter(Objects::nonNull)
                .anyMatch(in -> in.overlaps(sortedKeys) || (sortedValues != null && in.overlaps(sortedValues)));
        int passes = overlaps ? digitCount + digitCount % 2 : digitCount;
        ElementType<?> valueBits =
                values == null ? ElementType.ints() : ElementType.of(values).bitsType();
        Striping striping = new Striping(info.subgroupSize(), wordsFor(info, length), 1);
        long cells = (long) Math.ceilDiv(length, radix * striping.perMember()) * radix;
        Launcher passer = sortedValues == null
                ? on.overwriting(Arguments.line(sortedKeys))
                : on.overwriting(Arguments.line(sortedKeys), Arguments.line(sortedValues));
        try (Scratch scratch = new Scratch(on)) {
            IntArray counts = scratch.ints(cells);
            IntArray starts = scratch.ints(cells);
            Route keyRoute = new Route(sortedKeys, scratch.like(keys, length), sortedKeys);
            Route valueRoute = sortedValues == null ? null : Route.ofValues(scratch, values, sortedValues);
            for (int pass = 0; pass < passes; pass++) {
                int left = passes - 1 - pass;
                Digits digits = new Digits(
                        pass == 0 ? keys : keyRoute.stop(left + 1), Math.min(pass, digitCount - 1) * digitBits, radix);
                RadixPass.Payload<?> payload = valueRoute == null
                        ? null
                        : new RadixPass.Payload<>(
                                valueBits, pass == 0 ? values : valueRoute.stop(left + 1), valueRoute.stop(left));
                new RadixPass<>(
                                ElementType.of(keys).bitsType(),
                                digits,
                                keyRoute.stop(left),
                                payload,
                                striping,
                                counts,
                                starts)
                        .run(passer.unchecked());
            }
        }
    }

    private static int wordsFor(DeviceInfo info, int length) {
        if (!info.isGpu()) {
            return Striping.WIDE;
        }
        return length >= MANY_KEYS && info.maxSharedBytes() >= SHARED_BYTES_FOR_MANY ? MANY_WORDS : WORDS;
    }

    private static int radixFor(Launcher on) {
        int radix = Math.min(MAX_RADIX, GroupSizes.largest(on));
        while (radix / on.device().info().subgroupSize() * radix > MAX_TALLIES) {
            radix /= 2;
        }
        return radix;
    }

    /** The arrays that the passes write, by how many passes are left. */
    private record Route(DeviceArray last, DeviceArray odd, DeviceArray even) {
        /** Indices travel as ints, whatever they end as. */
        static Route ofValues(Scratch scratch, @Nullable DeviceArray values, DeviceArray sorted) {
            return values == null && sorted instanceof LongArray
                    ? new Route(sorted, scratch.ints(sorted.length()), scratch.ints(sorted.length()))
                    : new Route(sorted, scratch.like(sorted, sorted.length()), sorted);
        }

        DeviceArray stop(int passesLeft) {
            return passesLeft == 0 ? last : passesLeft % 2 == 1 ? odd : even;
        }
    }
}
