package dev.sugarcube.kernels;

import dev.sugarcube.DeviceArray;
import dev.sugarcube.DoubleArray;
import dev.sugarcube.Launcher;
import dev.sugarcube.Layout;
import dev.sugarcube.Tensor;
import dev.sugarcube.kernels.common.Arguments;
import dev.sugarcube.kernels.convolution.Convolving;
import dev.sugarcube.kernels.convolution.Sliding;
import dev.sugarcube.kernels.convolution.Views;
import dev.sugarcube.kernels.product.Finish;
import dev.sugarcube.kernels.types.ElementType;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * Convolution along one to three axes, and its gradients. As in PyTorch, the weights are not flipped.
 *
 * {@snippet :
 * Convolution.Options options = Convolution.options().withStride(2).withPadding(1);
 * Convolution.apply(gpu, in, weights, out, options, (sum, image, channel, position) -> sum + bias.get(channel));
 * }
 *
 * <p>The input and the output have the axes {@code [image, channel, spatial...]}, and the weights have {@code [output
 * channel, input channel in its group, spatial...]}. Any strides work, and {@link #channelsLast} gives those axes to data
 * whose channels come last. What a call writes must not overlap what it reads.
 *
 * <p>Floats, halves, bfloat16s and fp8 may be mixed, and are added as floats. Doubles go only with doubles.
 */
public final class Convolution {
    /**
     * How the weights slide over the input. It is immutable. Each method that takes several numbers takes one for each
     * spatial axis, or one for all.
     */
    public static final class Options {
        private final Convolving convolving;

        private Options(Sliding sliding, int groups) {
            this.convolving = new Convolving(sliding, groups);
        }

        /** Sets the distance between windows. */
        public Options withStride(int... stride) {
            return new Options(convolving.sliding().withStride(OPTIONS, stride), convolving.groups());
        }

        /** Adds so many zeros at both ends of each axis. */
        public Options withPadding(int... padding) {
            return withPadding(padding, padding);
        }

        /** Adds zeros before each axis and after it, as a causal convolution does at the start alone. */
        public Options withPadding(int[] before, int[] after) {
            return new Options(convolving.sliding().withPadding(OPTIONS, before, after), convolving.groups());
        }

        /** Sets the distance between the elements of a window. */
        public Options withDilation(int... dilation) {
            return new Options(convolving.sliding().withDilation(OPTIONS, dilation), convolving.groups());
        }

        /**
         * Splits the channels of the input and of the output into so many runs, each of which is convolved alone. With a
         * group for each input channel, the convolution is depthwise.
         */
        public Options withGroups(int groups) {
            if (groups < 1) {
                throw OPTIONS.refusal("there are " + groups + " groups", "pass one or more");
            }
            return new Options(convolving.sliding(), groups);
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Options options && convolving.equals(options.convolving);
        }

        @Override
        public int hashCode() {
            return convolving.hashCode();
        }

        @Override
        public String toString() {
            return convolving.toString();
        }
    }

    /**
     * A step that is fused into a convolution. It is kernel code. One that writes the call's tensors is refused, and so is
     * one that reads any element of the output but the one that it replaces.
     */
    @FunctionalInterface
    public interface Epilogue extends Serializable {
        /**
         * The value to store for a sum.
         *
         * @param position in the output's spatial axes, in row-major order, such as {@code y * width + x}
         */
        float apply(float sum, int image, int channel, int position);
    }

    /** An {@link Epilogue} of doubles. */
    @FunctionalInterface
    public interface DoubleEpilogue extends Serializable {
        /**
         * The value to store for a sum.
         *
         * @param position in the output's spatial axes, in row-major order
         */
        double apply(double sum, int image, int channel, int position);
    }

    private static final Arguments OPTIONS = new Arguments("Convolution.Options");
    private static final Arguments CHANNELS_LAST = new Arguments("Convolution.channelsLast");
    private static final Arguments OUTPUT_SHAPE = new Arguments("Convolution.outputShape");
    private static final Arguments APPLY = new Arguments("Convolution.apply");
    private static final Arguments APPLY_DOUBLES = new Arguments("Convolution.applyDoubles");
    private static final Arguments INPUT_GRADIENT = new Arguments("Convolution.inputGradient");
    private static final Arguments WEIGHTS_GRADIENT = new Arguments("Convolution.weightsGradient");

    private Convolution() {}

    /** A stride and a dilation of 1, no padding, and one group. */
    public static Options options() {
        return new Options(Sliding.DEFAULT, 1);
    }

    /**
     * The view that these calls take of a tensor whose last axis is the channels. That axis becomes the second, so {@code
     * [image, y, x, channel]} gives {@code [image, channel, y, x]}. It serves weights too, and copies nothing.
     */
    public static <A extends DeviceArray> Tensor<A> channelsLast(Tensor<A> tensor) {
        return Tensor.of(tensor.array(), Views.lastAxisSecond(CHANNELS_LAST, tensor.layout()));
    }

    /** The shape that the output must have. An axis that is too short for one window gets the size zero. */
    public static int[] outputShape(Layout in, Layout weights, Options options) {
        return options.convolving.outputShape(OUTPUT_SHAPE, in, weights);
    }

    /** Overwrites {@code out} with the convolution. */
    public static void apply(Launcher on, Tensor<?> in, Tensor<?> weights, Tensor<?> out, Options options) {
        if (out.array() instanceof DoubleArray) {
            options.convolving.forward(on, APPLY, in, weights, out, ElementType.doubles(), new Finish.Unchanged<>());
        } else {
            options.convolving.forward(on, APPLY, in, weights, out, ElementType.floats(), new Finish.Unchanged<>());
        }
    }

    /** Stores what the epilogue makes of each sum. Doubles need {@link #applyDoubles}. */
    public static void apply(
            Launcher on, Tensor<?> in, Tensor<?> weights, Tensor<?> out, Options options, Epilogue epilogue) {
        options.convolving.forward(on, APPLY, in, weights, out, ElementType.floats(), epilogue::apply);
    }

    /** Stores what the epilogue makes of each sum of doubles. */
    public static void applyDoubles(
            Launcher on,
            Tensor<DoubleArray> in,
            Tensor<DoubleArray> weights,
            Tensor<DoubleArray> out,
            Options options,
            DoubleEpilogue epilogue) {
        options.convolving.forward(on, APPLY_DOUBLES, in, weights, out, ElementType.doubles(), epilogue::apply);
    }

    /**
     * Overwrites {@code inGradient} with the gradient of a convolution's input. This is also the transposed convolution of
     * {@code outGradient}.
     *
     * @param outGradient with the shape of the convolution's output
     * @param inGradient with the shape of its input
     */
    public static void inputGradient(
            Launcher on, Tensor<?> outGradient, Tensor<?> weights, Tensor<?> inGradient, Options options) {
        options.convolving.inputGradient(on, INPUT_GRADIENT, inGradient, weights, outGradient);
    }

    /**
     * Overwrites {@code weightsGradient} with the gradient of a convolution's weights, summed over all images.
     *
     * @param outGradient with the shape of the convolution's output
     * @param weightsGradient with the shape of its weights
     */
    public static void weightsGradient(
            Launcher on, Tensor<?> in, Tensor<?> outGradient, Tensor<?> weightsGradient, Options options) {
        options.convolving.weightsGradient(on, WEIGHTS_GRADIENT, in, weightsGradient, outGradient);
    }
}
