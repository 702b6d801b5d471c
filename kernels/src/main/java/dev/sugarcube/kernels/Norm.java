package dev.sugarcube.kernels;

import dev.sugarcube.DeviceArray;
import dev.sugarcube.Launcher;
import dev.sugarcube.Tensor;
import dev.sugarcube.kernels.common.Arguments;
import dev.sugarcube.kernels.rows.Normalizer;
import dev.sugarcube.kernels.rows.RowKernel;
import dev.sugarcube.kernels.types.ElementType;
import dev.sugarcube.kernels.types.RealType;
import org.jspecify.annotations.Nullable;

/**
 * Normalizes a tensor along its last axis.
 *
 * <p>The input and the output each have any floating-point type. The arithmetic is in double if either has doubles, and
 * otherwise in float. The output has the input's shape, and may be the input itself. A weight or a bias has the last
 * axis's length and any of those types that is no wider than the one computed in. A null one is left out. The mean and the
 * variance neither overflow nor underflow.
 */
public final class Norm {
    private Norm() {}

    /**
     * Sets each element to {@code (x - mean) / sqrt(variance + epsilon) * weight + bias}. The variance is the biased one.
     *
     * @param weight a factor for each position along the last axis, or null
     * @param bias a term for each position along the last axis, or null
     * @param epsilon a small number that is not negative, which keeps the divisor from zero
     */
    public static void layer(
            Launcher on,
            Tensor<?> in,
            @Nullable DeviceArray weight,
            @Nullable DeviceArray bias,
            Tensor<?> out,
            double epsilon) {
        Normalizer.normalize(
                on,
                check(new Arguments("Norm.layer"), in, weight, bias, out, epsilon),
                in,
                weight,
                bias,
                out,
                epsilon,
                true);
    }

    /**
     * Sets each element to {@code x / sqrt(mean(x * x) + epsilon) * weight}.
     *
     * @param weight a factor for each position along the last axis, or null
     * @param epsilon a small number that is not negative, which keeps the divisor from zero
     */
    public static void rms(Launcher on, Tensor<?> in, @Nullable DeviceArray weight, Tensor<?> out, double epsilon) {
        Normalizer.normalize(
                on,
                check(new Arguments("Norm.rms"), in, weight, null, out, epsilon),
                in,
                weight,
                null,
                out,
                epsilon,
                false);
    }

    private static RealType<?> check(
            Arguments arguments,
            Tensor<?> in,
            @Nullable DeviceArray weight,
            @Nullable DeviceArray bias,
            Tensor<?> out,
            double epsilon) {
        RealType<?> read = RowKernel.check(arguments, in, out, lastAxis(in));
        RealType<?> written = arguments.requireReal("out", out.array());
        RealType<?> type = written.words() > read.words() ? written : read;
        checkParameter(arguments, "weight", weight, in, out, type);
        checkParameter(arguments, "bias", bias, in, out, type);
        if (!(epsilon >= 0)) {
            throw arguments.refusal("epsilon is " + epsilon, "pass a small number that is not negative, such as 1e-5");
        }
        return type;
    }

    private static void checkParameter(
            Arguments arguments,
            String name,
            @Nullable DeviceArray parameter,
            Tensor<?> in,
            Tensor<?> out,
            RealType<?> type) {
        if (parameter == null) {
            return;
        }
        arguments.requireLength(
                name, parameter, in.layout().size(lastAxis(in)), "in has shape " + Arguments.describe(in));
        arguments.requireApart("out", Arguments.span(out), name, parameter);
        if (!(ElementType.of(parameter) instanceof RealType<?> real && real.words() <= type.words())) {
            arguments.requireType(name, parameter, "in", in.array());
        }
    }

    private static int lastAxis(Tensor<?> tensor) {
        return Math.max(0, tensor.layout().rank() - 1);
    }
}
