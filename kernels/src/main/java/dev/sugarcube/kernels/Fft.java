package dev.sugarcube.kernels;

import dev.sugarcube.Launcher;
import dev.sugarcube.Tensor;
import dev.sugarcube.kernels.fft.FftCall;
import dev.sugarcube.kernels.fft.Request;
import dev.sugarcube.kernels.fft.Request.Kind;
import dev.sugarcube.kernels.fft.Request.Mapping;
import java.io.Serializable;
import java.util.Objects;

/**
 * Fast Fourier transforms of floats or doubles, of any length, with NumPy's conventions.
 *
 * <p>A complex tensor has a last axis of size 2, for the real and the imaginary part. That axis does not count among the axes
 * below. A call transforms the last of the others unless it is told which, and the rest number a batch. The output may
 * overlap the input in any way.
 *
 * {@snippet :
 * Tensor<FloatArray> image = Tensor.of(gpu.floats(height * width * 2), Layout.of(height, width, 2));
 * Fft.forward(gpu, image, image, Fft.along(0, 1));
 * }
 */
public final class Fft {
    private static final Options DEFAULTS = new Options(new Request(null, null, 0, null, null, false));

    private Fft() {}

    /** Which direction is divided by the number of points {@code n}, as NumPy's {@code norm} says. */
    public enum Scaling {
        /** The inverse is divided by {@code n}. This is the default. */
        BACKWARD,
        /** Both are divided by the square root of {@code n}. */
        ORTHO,
        /** The forward transform is divided by {@code n}. */
        FORWARD
    }

    /**
     * Changes a point as it is loaded or stored, inside the transform's kernel. It may be called in any order and more than once
     * for a point, so one that writes an array is refused, and so is one that reads the call's output.
     *
     * @param <T> the point's type. The imaginary part of a real tensor's point is zero, and is ignored in the result.
     * @param <R> the result's type
     */
    @FunctionalInterface
    public interface PointFunction<T, R> extends Serializable {
        /**
         * The new value.
         *
         * @param batch the point's row-major index along the tensor's axes that are not transformed
         * @param position its row-major index along those that are
         */
        R apply(T value, int batch, int position);
    }

    /** How a call transforms. It is immutable, and each method gives a changed copy. */
    public static final class Options {
        private final Request request;

        private Options(Request request) {
            this.request = request;
        }

        /**
         * The transform's length along each of its axes, as NumPy's {@code n} and {@code s}: the input is cut there, or padded
         * with zeros. For the real axis it counts the reals.
         */
        public Options lengths(int... lengths) {
            return new Options(request.withLengths(lengths.clone()));
        }

        /** Replaces the default, {@link Scaling#BACKWARD}. */
        public Options scaling(Scaling scaling) {
            return new Options(request.withForwardShare(
                    switch (scaling) {
                        case BACKWARD -> 0;
                        case ORTHO -> 0.5;
                        case FORWARD -> 1;
                    }));
        }

        /** Transforms what the function makes of each point of a tensor of floats, such as its product with a window. */
        public Options onLoad(PointFunction<Complex, Complex> function) {
            return new Options(request.withLoad(ofFloats(function)));
        }

        /** Stores what the function makes of each point of the scaled result, such as its product with a filter. */
        public Options onStore(PointFunction<Complex, Complex> function) {
            return new Options(request.withStore(ofFloats(function), false));
        }

        /** Like {@link #onStore}, but stores one real for each point, such as its power. The output has no axis for the parts. */
        public Options onStoreReal(PointFunction<Complex, Float> function) {
            Objects.requireNonNull(function);
            return new Options(request.withStore(
                    ofFloats((z, batch, position) -> new Complex(function.apply(z, batch, position), 0)), true));
        }

        /** Like {@link #onLoad}, for tensors of doubles. */
        public Options onLoadDoubles(PointFunction<DoubleComplex, DoubleComplex> function) {
            return new Options(request.withLoad(ofDoubles(function)));
        }

        /** Like {@link #onStore}, for tensors of doubles. */
        public Options onStoreDoubles(PointFunction<DoubleComplex, DoubleComplex> function) {
            return new Options(request.withStore(ofDoubles(function), false));
        }

        /** Like {@link #onStoreReal}, for tensors of doubles. */
        public Options onStoreRealDoubles(PointFunction<DoubleComplex, Double> function) {
            Objects.requireNonNull(function);
            return new Options(request.withStore(
                    ofDoubles((z, batch, position) -> new DoubleComplex(function.apply(z, batch, position), 0)), true));
        }

        private static Request.Lambda ofFloats(PointFunction<Complex, Complex> function) {
            Objects.requireNonNull(function);
            Mapping mapping = (precision, point, batch, position) -> {
                Complex z = function.apply(
                        new Complex(point.re().floatValue(), point.im().floatValue()), batch, position);
                return precision.of(z.re(), z.im());
            };
            return new Request.Lambda(mapping, false);
        }

        private static Request.Lambda ofDoubles(PointFunction<DoubleComplex, DoubleComplex> function) {
            Objects.requireNonNull(function);
            Mapping mapping = (precision, point, batch, position) -> {
                DoubleComplex z = function.apply(
                        new DoubleComplex(point.re().doubleValue(), point.im().doubleValue()), batch, position);
                return precision.of(z.re(), z.im());
            };
            return new Request.Lambda(mapping, true);
        }
    }

    /**
     * The options for a transform along some axes. A negative one counts from the end, so -1 is the default. A real transform
     * halves the axis that is named last.
     */
    public static Options along(int... axes) {
        return new Options(DEFAULTS.request.withAxes(axes.clone()));
    }

    /** NumPy's {@code fft}: {@code out[k]} is the sum of {@code in[j] * exp(-2 pi i j k / n)}. Both tensors are complex. */
    public static void forward(Launcher on, Tensor<?> in, Tensor<?> out) {
        forward(on, in, out, DEFAULTS);
    }

    /** NumPy's {@code fftn}. */
    public static void forward(Launcher on, Tensor<?> in, Tensor<?> out, Options options) {
        FftCall.run(on, Kind.FORWARD, in, out, options.request);
    }

    /** NumPy's {@code ifft}, which undoes {@link #forward(Launcher, Tensor, Tensor)}. */
    public static void inverse(Launcher on, Tensor<?> in, Tensor<?> out) {
        inverse(on, in, out, DEFAULTS);
    }

    /** NumPy's {@code ifftn}. */
    public static void inverse(Launcher on, Tensor<?> in, Tensor<?> out, Options options) {
        FftCall.run(on, Kind.INVERSE, in, out, options.request);
    }

    /** NumPy's {@code rfft}: from {@code n} reals to the first {@code n / 2 + 1} complex points of their transform. */
    public static void forwardReal(Launcher on, Tensor<?> in, Tensor<?> out) {
        forwardReal(on, in, out, DEFAULTS);
    }

    /** NumPy's {@code rfftn}. */
    public static void forwardReal(Launcher on, Tensor<?> in, Tensor<?> out, Options options) {
        FftCall.run(on, Kind.FORWARD_REAL, in, out, options.request);
    }

    /**
     * NumPy's {@code irfft}: from {@code n / 2 + 1} complex points to {@code n} reals. The output's shape tells whether {@code n}
     * is odd. The imaginary part of the first point is ignored, and for an even {@code n} that of the last.
     */
    public static void inverseReal(Launcher on, Tensor<?> in, Tensor<?> out) {
        inverseReal(on, in, out, DEFAULTS);
    }

    /** NumPy's {@code irfftn}. */
    public static void inverseReal(Launcher on, Tensor<?> in, Tensor<?> out, Options options) {
        FftCall.run(on, Kind.INVERSE_REAL, in, out, options.request);
    }
}
