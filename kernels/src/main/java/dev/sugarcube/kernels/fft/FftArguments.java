package dev.sugarcube.kernels.fft;

import dev.sugarcube.DoubleArray;
import dev.sugarcube.FloatArray;
import dev.sugarcube.Launcher;
import dev.sugarcube.Layout;
import dev.sugarcube.Tensor;
import dev.sugarcube.kernels.common.Arguments;
import dev.sugarcube.kernels.common.LambdaChecks;
import dev.sugarcube.kernels.fft.Request.Kind;
import dev.sugarcube.kernels.fft.Request.Mapping;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The checked arguments of a call.
 *
 * @param lengths of the transform along each of the axes
 */
@SuppressWarnings("ArrayRecordComponent")
record FftArguments(Signal in, Signal out, int[] axes, int[] lengths) {
    static FftArguments check(Launcher on, Kind kind, Tensor<?> in, Tensor<?> out, Request request) {
        Arguments arguments = new Arguments("Fft." + kind.method);
        if (!(in.array() instanceof FloatArray || in.array() instanceof DoubleArray)) {
            throw arguments.refusal("in is " + in.array(), "pass floats or doubles");
        }
        arguments.requireType("out", out.array(), "in", in.array());
        boolean readsComplex = kind != Kind.FORWARD_REAL;
        boolean writesComplex = kind != Kind.INVERSE_REAL && !request.storesReals();
        int[] shape = pointShape(arguments, in, readsComplex);
        int[] axes = axes(arguments, in, shape.length, request.axes());
        int[] lengths = lengths(arguments, kind, shape, out, axes, request.lengths());

        int[] wanted = Arrays.copyOf(shape, shape.length + (writesComplex ? 1 : 0));
        Arrays.fill(wanted, shape.length, wanted.length, 2);
        for (int i = 0; i < axes.length; i++) {
            wanted[axes[i]] = kind == Kind.FORWARD_REAL && i == axes.length - 1 ? lengths[i] / 2 + 1 : lengths[i];
        }
        arguments.requireShape(
                "out",
                out,
                wanted,
                () -> "in has shape " + Arguments.describe(in) + ", and the transform has the lengths "
                        + Arrays.toString(lengths) + " along the axes " + Arrays.toString(axes));
        arguments.requireWritable("out", out);

        Signal source = Signal.of(in, readsComplex);
        Signal target = Signal.of(out, writesComplex);
        if (target.points().elementCount() > 0) {
            requireRoom(arguments, kind, target, axes, lengths);
        }
        Precision precision = Precision.of(in.array(), on.device().info());
        LambdaChecks checks = new LambdaChecks(on, arguments);
        return new FftArguments(
                source.through(
                        mapping(checks, precision, "the load's lambda", request.load(), source, axes, out), axes),
                target.through(
                        mapping(checks, precision, "the store's lambda", request.store(), target, axes, out), axes),
                axes,
                lengths);
    }

    private static int[] pointShape(Arguments arguments, Tensor<?> in, boolean isComplex) {
        int[] shape = Arguments.shape(in);
        if (isComplex && (shape.length < 2 || shape[shape.length - 1] != 2)) {
            throw arguments.refusal(
                    "in has shape " + Arguments.describe(in) + ", which is not that of complex points",
                    "give it a last axis of size 2 for the real and imaginary parts, as in [n, 2], or pass reals to Fft.forwardReal");
        }
        if (shape.length == 0) {
            throw arguments.refusal("in has shape []", "give it at least one axis");
        }
        return Arrays.copyOf(shape, shape.length - (isComplex ? 1 : 0));
    }

    private static int[] axes(Arguments arguments, Tensor<?> in, int rank, int @Nullable [] given) {
        if (given == null) {
            return new int[] {rank - 1};
        }
        if (given.length == 0) {
            throw arguments.refusal("there are no axes to transform", "pass at least one");
        }
        int[] axes = new int[given.length];
        for (int i = 0; i < axes.length; i++) {
            if (given[i] < -rank || given[i] >= rank) {
                throw arguments.refusal(
                        "in has shape " + Arguments.describe(in) + ", and so no axis " + given[i] + " to transform",
                        "pass axes from 0 to " + (rank - 1) + ", or from " + -rank + " to -1");
            }
            axes[i] = Math.floorMod(given[i], rank);
        }
        if (Arrays.stream(axes).distinct().count() < axes.length) {
            throw arguments.refusal("the axes " + Arrays.toString(given) + " name one twice", "pass each axis once");
        }
        return axes;
    }

    private static int[] lengths(
            Arguments arguments, Kind kind, int[] shape, Tensor<?> out, int[] axes, int @Nullable [] given) {
        if (given != null) {
            if (given.length != axes.length || Arrays.stream(given).anyMatch(length -> length < 0)) {
                throw arguments.refusal(
                        "the lengths are " + Arrays.toString(given) + ", for the axes " + Arrays.toString(axes),
                        "pass one length of zero or more for each axis");
            }
            return given;
        }
        int[] lengths = new int[axes.length];
        Arrays.setAll(lengths, i -> shape[axes[i]]);
        if (kind == Kind.INVERSE_REAL) {
            // An even length and the odd one after it have spectra of one size.
            int axis = axes[axes.length - 1];
            Layout reals = out.layout();
            boolean isOdd = axis < reals.rank() && reals.size(axis) == 2 * shape[axis] - 1;
            lengths[axes.length - 1] = Math.max(2 * (shape[axis] - 1), 0) + (isOdd ? 1 : 0);
        }
        return lengths;
    }

    /** Temporary arrays are indexed by ints. */
    private static void requireRoom(Arguments arguments, Kind kind, Signal out, int[] axes, int[] lengths) {
        int last = axes.length - 1;
        for (int i = 0; i <= last; i++) {
            if (lengths[i] > 0
                    && !Transforms.canTransform(
                            kind.isReal() && i == last ? Reals.complexLength(lengths[i]) : lengths[i])) {
                throw arguments.refusal(
                        "a transform of length " + lengths[i] + " needs a temporary array of over 2^31 - 1 elements",
                        "use an even length whose prime factors are at most " + Butterfly.MAX_PRIME + ", below 2^30");
            }
        }
        long points = out.points().elementCount();
        if (kind == Kind.INVERSE_REAL) {
            points = points / lengths[last] * (lengths[last] / 2 + 1);
        }
        if (last > 0 && points > Integer.MAX_VALUE / 2) {
            throw arguments.refusal(
                    "its spectrum needs a temporary array of over 2^31 - 1 elements", "transform the batch in parts");
        }
    }

    private static @Nullable Mapping mapping(
            LambdaChecks checks,
            Precision precision,
            String name,
            Request.@Nullable Lambda lambda,
            Signal signal,
            int[] axes,
            Tensor<?> out) {
        if (lambda == null) {
            return null;
        }
        if (lambda.takesDoubles() != precision.isDouble()) {
            throw checks.arguments()
                    .refusal(
                            name + " takes " + (lambda.takesDoubles() ? "doubles" : "floats") + ", but the tensors are "
                                    + signal.array(),
                            "use the option "
                                    + (precision.isDouble()
                                            ? "whose name ends in Doubles"
                                            : "whose name has no Doubles"));
        }
        int points = signal.points().elementCount();
        int positions = points == 0 ? 0 : Arrays.stream(axes).map(signal::size).reduce(1, (a, b) -> a * b);
        Mapping mapping = lambda.mapping();
        checks.requireHarmless(
                name,
                checks.on()
                        .effectsOf(
                                positions,
                                points / Math.max(positions, 1),
                                (position, batch) -> mapping.apply(
                                        precision,
                                        precision.of(
                                                LambdaChecks.unknown(precision.type()),
                                                LambdaChecks.unknown(precision.type())),
                                        batch,
                                        position)),
                "out",
                out);
        return mapping;
    }
}
