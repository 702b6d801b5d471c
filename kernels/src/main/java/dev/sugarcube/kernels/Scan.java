package dev.sugarcube.kernels;

import dev.sugarcube.DeviceArray;
import dev.sugarcube.Launcher;

/**
 * Prefix sums, and the like for any associative operation.
 *
 * {@snippet :
 * Scan.exclusiveSum(gpu, counts, starts);
 * Scan.inclusive(gpu, prices, highs, Float.NEGATIVE_INFINITY, Math::max);
 * }
 *
 * <p>The output has the input's length, and a type as in {@link Reduce}. It may be the input itself, which costs a
 * second read. Floats are combined in an order that depends only on the length and the device, so a call always gives
 * the same bits. Their sums stay level at a zero, and never fall if no element is negative.
 */
public final class Scan {
    private Scan() {}

    /** Sets each element to the sum of the input up to its index, and at it. */
    public static void inclusiveSum(Launcher on, DeviceArray in, DeviceArray out) {
        sum(on, new Arguments("Scan.inclusiveSum"), in, out, ElementType.of(out), true);
    }

    /** Sets each element to the sum of the input before its index. */
    public static void exclusiveSum(Launcher on, DeviceArray in, DeviceArray out) {
        sum(on, new Arguments("Scan.exclusiveSum"), in, out, ElementType.of(out), false);
    }

    /**
     * Like {@link #inclusiveSum}, with any operation.
     *
     * @param identity what changes no value that it is combined with, as an int, long, float or double to suit the output
     * @param combiner associative. It need not be commutative: the earlier value is on the left.
     */
    public static <T extends Number> void inclusive(
            Launcher on, DeviceArray in, DeviceArray out, T identity, Combiner<T> combiner) {
        combine(on, new Arguments("Scan.inclusive"), in, out, identity, combiner, true);
    }

    /** Like {@link #inclusive}, without each element's own value. The first gets the identity. */
    public static <T extends Number> void exclusive(
            Launcher on, DeviceArray in, DeviceArray out, T identity, Combiner<T> combiner) {
        combine(on, new Arguments("Scan.exclusive"), in, out, identity, combiner, false);
    }

    private static <T extends Number> void combine(
            Launcher on,
            Arguments arguments,
            DeviceArray in,
            DeviceArray out,
            T identity,
            Combiner<T> combiner,
            boolean inclusive) {
        ElementType<T> type = arguments.requireTypeOf(identity, out);
        new Lambdas(on, arguments).requireMonoid(type, identity, combiner, false, Arguments.line(out));
        scan(on, arguments, in, out, type, identity, combiner, inclusive);
    }

    private static <T extends Number> void sum(
            Launcher on, Arguments arguments, DeviceArray in, DeviceArray out, ElementType<T> type, boolean inclusive) {
        // Only -0.0 changes nothing that it is added to, but an exclusive sum shows what it starts from.
        scan(on.unchecked(), arguments, in, out, type, type.cast(inclusive ? -0f : 0f), type::plus, inclusive);
    }

    private static <T extends Number> void scan(
            Launcher on,
            Arguments arguments,
            DeviceArray in,
            DeviceArray out,
            ElementType<T> type,
            T identity,
            Combiner<T> combiner,
            boolean inclusive) {
        arguments.requireLength("out", out, in.length(), "in has length " + in.length());
        arguments.requireWidening(in, out);
        arguments.requireApartOrSame(Arguments.line(out), Arguments.line(in));
        ScanKernel.Sink<T> sink = inclusive
                ? (index, _, through) -> ElementType.store(out, index, through)
                // Starting from the identity, as a loop does, settles the sign of a zero.
                : (index, before, _) -> ElementType.store(out, index, combiner.combine(identity, before));
        ScanKernel.scan(
                on.overwriting(Arguments.line(out)),
                new Monoid<>(type, identity, combiner),
                in.length(),
                index -> type.load(in, index),
                sink,
                in.overlaps(out));
    }
}
