package dev.sugarcube.kernels;

import java.util.Arrays;
import java.util.Comparator;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** Keys as raw bits, and their order by plain Java. */
final class Keys {
    private static final double[] SPECIAL = {
        0.0, -0.0, 1, -1, Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY
    };

    private Keys() {}

    /** Any bits, so NaNs of both signs and subnormals too, among many equal keys. */
    static long[] random(SplittableRandom random, Kind kind, int length) {
        return Arrays.stream(kind.randomBits(random, length))
                .map(bits -> random.nextInt(4) > 0 ? bits : kind.toBits(SPECIAL[random.nextInt(SPECIAL.length)]))
                .toArray();
    }

    static Comparator<Long> comparator(Kind kind, SortOrder order) {
        Comparator<Long> ascending =
                kind.isReal() ? Comparator.comparingDouble(kind::fromBits) : Comparator.naturalOrder();
        return order == SortOrder.ASCENDING ? ascending : ascending.reversed();
    }

    /** The indices that a stable sort gives. */
    static long[] order(Kind kind, long[] keys, SortOrder order) {
        return IntStream.range(0, keys.length)
                .boxed()
                .sorted(Comparator.comparing(i -> keys[i], comparator(kind, order)))
                .mapToLong(i -> i)
                .toArray();
    }

    static long[] inOrder(long[] values, long[] order) {
        return Arrays.stream(order).map(i -> values[(int) i]).toArray();
    }
}
