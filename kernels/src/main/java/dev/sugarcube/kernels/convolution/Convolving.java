package dev.sugarcube.kernels.convolution;

import dev.sugarcube.KernelEffects;
import dev.sugarcube.Launcher;
import dev.sugarcube.Layout;
import dev.sugarcube.Tensor;
import dev.sugarcube.kernels.common.Arguments;
import dev.sugarcube.kernels.common.LambdaChecks;
import dev.sugarcube.kernels.product.Finish;
import dev.sugarcube.kernels.types.RealType;

/** A convolution's options, and the checks of its calls. */
public record Convolving(Sliding sliding, int groups) {
    /** What a call names the tensors that have the shapes of the input, the weights and the output. */
    private record Names(String in, String weights, String out) {}

    private static final Names FORWARD = new Names("in", "weights", "out");
    private static final Names OF_INPUT = new Names("inGradient", "weights", "outGradient");
    private static final Names OF_WEIGHTS = new Names("in", "weightsGradient", "outGradient");

    public int[] outputShape(Arguments call, Layout in, Layout weights) {
        PerAxis<Slide> slides = slides(call, FORWARD, in, weights);
        return sliding.outputShape(call, in, weights.size(0), slides);
    }

    /** The type is that of the finish's sums. */
    public <T extends Number> void forward(
            Launcher on,
            Arguments call,
            Tensor<?> in,
            Tensor<?> weights,
            Tensor<?> out,
            RealType<T> type,
            Finish<T> finish) {
        PerAxis<Slide> slides = requireShapes(call, FORWARD, in, weights, out);
        if (requireOutput(call, "out", out, "in", in, "weights", weights).getClass() != type.getClass()) {
            throw call.refusal("out is " + out.array(), "give an epilogue of doubles to applyDoubles");
        }
        Layer<T> layer = layer(type, in, weights, out, slides);
        if (!(finish instanceof Finish.Unchanged) && out.layout().elementCount() > 0) {
            requireEpilogue(on, call, layer, finish);
        }
        ConvolutionPlan.forward(on, layer, finish);
    }

    public void inputGradient(Launcher on, Arguments call, Tensor<?> in, Tensor<?> weights, Tensor<?> out) {
        PerAxis<Slide> slides = requireShapes(call, OF_INPUT, in, weights, out);
        RealType<?> type = requireOutput(call, OF_INPUT.in(), in, OF_INPUT.out(), out, OF_INPUT.weights(), weights);
        ConvolutionPlan.inputGradient(on, layer(type, in, weights, out, slides));
    }

    public void weightsGradient(Launcher on, Arguments call, Tensor<?> in, Tensor<?> weights, Tensor<?> out) {
        PerAxis<Slide> slides = requireShapes(call, OF_WEIGHTS, in, weights, out);
        RealType<?> type =
                requireOutput(call, OF_WEIGHTS.weights(), weights, OF_WEIGHTS.in(), in, OF_WEIGHTS.out(), out);
        ConvolutionPlan.weightsGradient(on, layer(type, in, weights, out, slides));
    }

    private <T extends Number> Layer<T> layer(
            RealType<T> type, Tensor<?> in, Tensor<?> weights, Tensor<?> out, PerAxis<Slide> slides) {
        return new Layer<>(
                type,
                Arguments.apart(in, weights, out),
                Arguments.apart(weights, in, out),
                Arguments.apart(out, in, weights),
                slides,
                groups);
    }

    private PerAxis<Slide> requireShapes(Arguments call, Names names, Tensor<?> in, Tensor<?> weights, Tensor<?> out) {
        PerAxis<Slide> slides = slides(call, names, in.layout(), weights.layout());
        call.requireShape(
                names.out(),
                out,
                sliding.outputShape(call, in.layout(), weights.layout().size(0), slides),
                () -> shapes(names, in.layout(), weights.layout()) + ", with " + sliding);
        return slides;
    }

    private PerAxis<Slide> slides(Arguments call, Names names, Layout in, Layout weights) {
        int rank = new ImageArguments(call).requireImages(names.in(), in);
        if (weights.rank() != in.rank()) {
            throw call.refusal(
                    shapes(names, in, weights),
                    "give " + names.weights() + " an axis of filters, one of channels, and one for each spatial axis");
        }
        if ((long) weights.size(1) * groups != in.size(1)) {
            throw call.refusal(
                    shapes(names, in, weights) + ", so " + in.size(1) + " channels meet " + groups
                            + (groups == 1 ? " group of " : " groups of ") + weights.size(1),
                    "give axis 1 of " + names.weights() + " the channels of one group; if the channels are the last"
                            + " axis, pass the views that Convolution.channelsLast gives");
        }
        if (weights.size(0) % groups != 0) {
            throw call.refusal(
                    names.weights() + " has shape " + Arguments.describe(weights) + ", but there are " + groups
                            + " groups",
                    "give each group the same number of filters");
        }
        for (int axis = Images.FIRST_AXIS; axis < weights.rank(); axis++) {
            if (weights.size(axis) == 0) {
                throw call.refusal(
                        names.weights() + " has shape " + Arguments.describe(weights) + ", so the window is empty",
                        "give it at least one element along each spatial axis");
            }
        }
        return sliding.slides(call, rank, axis -> weights.size(Images.FIRST_AXIS + axis));
    }

    private static String shapes(Names names, Layout in, Layout weights) {
        return names.in() + " has shape " + Arguments.describe(in) + " and " + names.weights() + " has shape "
                + Arguments.describe(weights);
    }

    private static RealType<?> requireOutput(
            Arguments call,
            String name,
            Tensor<?> output,
            String firstName,
            Tensor<?> first,
            String secondName,
            Tensor<?> second) {
        ImageArguments arguments = new ImageArguments(call);
        arguments.requireOutput(name, output, firstName, first);
        return arguments.requireOutput(name, output, secondName, second);
    }

    private static <T extends Number> void requireEpilogue(
            Launcher on, Arguments call, Layer<T> layer, Finish<T> finish) {
        Layout layout = layer.out().layout();
        RealType<T> type = layer.type();
        int channels = layout.size(1);
        int positions = layer.windows().count().value();
        Tensor<?> out = Views.positionStride(layout).isPresent()
                ? layer.out().reshape(layout.size(0), channels, positions)
                : layer.out();
        int width = out.layout().size(out.layout().rank() - 1);
        int lines = positions / width;
        KernelEffects effects = on.effectsOf(
                width,
                layout.elementCount() / width,
                lines == 1
                        ? (x, y) -> finish.apply(LambdaChecks.unknown(type), y / channels, y % channels, x)
                        : (x, y) -> finish.apply(
                                LambdaChecks.unknown(type),
                                y / lines / channels,
                                y / lines % channels,
                                y % lines * width + x));
        if (effects.mayWriteArrays()) {
            LambdaChecks lambdas = new LambdaChecks(on, call);
            lambdas.requireUnwritten("the epilogue", effects, "out", out);
            lambdas.requireUnwritten("the epilogue", effects, "in", layer.in());
            lambdas.requireUnwritten("the epilogue", effects, "weights", layer.weights());
        }
        if (!effects.readsOnlyOwnElementOf(out)) {
            throw call.refusal(
                    "the epilogue may read other elements of out than the one that it replaces",
                    "compute that element's index from image, channel and position alone, and read any others from a"
                            + " copy");
        }
    }

    @Override
    public String toString() {
        return sliding + ", groups " + groups;
    }
}
