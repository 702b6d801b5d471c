package dev.sugarcube.kernels;

import dev.sugarcube.DeviceArray;
import dev.sugarcube.Launcher;
import dev.sugarcube.RecordArray;
import dev.sugarcube.kernels.common.Arguments;
import dev.sugarcube.kernels.common.LambdaChecks;
import dev.sugarcube.kernels.common.Operator;
import dev.sugarcube.kernels.common.RecordMonoids;
import dev.sugarcube.kernels.scan.ArrayScan;
import dev.sugarcube.kernels.types.ElementType;
import java.util.Objects;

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
        check(new Arguments("Scan.inclusiveSum"), in, out);
        ArrayScan.sum(on, ElementType.of(out), in, out, true);
    }

    /** Sets each element to the sum of the input before its index. */
    public static void exclusiveSum(Launcher on, DeviceArray in, DeviceArray out) {
        check(new Arguments("Scan.exclusiveSum"), in, out);
        ArrayScan.sum(on, ElementType.of(out), in, out, false);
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

    /**
     * Like {@link #inclusive(Launcher, DeviceArray, DeviceArray, Number, Combiner)}, without each element's own value. The first gets the identity.
     *
     * @param identity what changes no value that it is combined with
     * @param combiner associative, with the earlier value on the left
     */
    public static <T extends Number> void exclusive(
            Launcher on, DeviceArray in, DeviceArray out, T identity, Combiner<T> combiner) {
        combine(on, new Arguments("Scan.exclusive"), in, out, identity, combiner, false);
    }

    /**
     * Like {@link #inclusive(Launcher, DeviceArray, DeviceArray, Number, Combiner)}, for records.
     *
     * @param identity what changes no record that it is combined with
     * @param combiner associative, with the earlier record on the left
     */
    public static <T> void inclusive(
            Launcher on, RecordArray<T> in, RecordArray<T> out, T identity, Combiner<T> combiner) {
        combine(on, new Arguments("Scan.inclusive"), in, out, identity, combiner, true);
    }

    /**
     * Like {@link #exclusive(Launcher, DeviceArray, DeviceArray, Number, Combiner)}, for records.
     *
     * @param identity what changes no record that it is combined with
     * @param combiner associative, with the earlier record on the left
     */
    public static <T> void exclusive(
            Launcher on, RecordArray<T> in, RecordArray<T> out, T identity, Combiner<T> combiner) {
        combine(on, new Arguments("Scan.exclusive"), in, out, identity, combiner, false);
    }

    private static <T> void combine(
            Launcher on,
            Arguments arguments,
            RecordArray<T> in,
            RecordArray<T> out,
            T identity,
            Combiner<T> combiner,
            boolean inclusive) {
        arguments.requireLike(out, in);
        arguments.requireApartOrSame(Arguments.lines(out)[0], Arguments.lines(in)[0]);
        Operator<T> operator = Objects.requireNonNull(combiner, "combiner")::combine;
        ArrayScan.run(on, RecordMonoids.of(on, arguments, identity, operator, out), in, out, inclusive);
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
        Operator<T> operator = Objects.requireNonNull(combiner, "combiner")::combine;
        new LambdaChecks(on, arguments).requireMonoid(type, identity, operator, false, Arguments.line(out));
        check(arguments, in, out);
        ArrayScan.run(on, type, in, out, identity, operator, inclusive);
    }

    static void check(Arguments arguments, DeviceArray in, DeviceArray out) {
        arguments.requireLength("out", out, in.length(), "in has length " + in.length());
        arguments.requireWidening(in, out);
        arguments.requireApartOrSame(Arguments.line(out), Arguments.line(in));
    }
}
