package dev.sugarcube.bench.shapes;

import dev.sugarcube.bench.library.Operand.Format;
import dev.sugarcube.bench.shapes.SquareImages.Order;
import dev.sugarcube.kernels.Convolution;

/** A convolution of square images with a square window of an odd size, padded by half of that. */
record ConvolutionShape(
        Result result,
        Format format,
        Order order,
        int images,
        int channels,
        int side,
        int filters,
        int taps,
        int stride,
        int groups)
        implements Shape {
    enum Result {
        OUTPUT,
        INPUT_GRADIENT,
        WEIGHTS_GRADIENT
    }

    @Override
    public String operation() {
        return Shape.operation(
                "convolution", result, format, order, images, channels, side, filters, taps, stride, groups);
    }

    @Override
    public void prepare(Trial trial) {
        int outSide = Math.ceilDiv(side, stride);
        var in = SquareImages.of(trial, result == Result.INPUT_GRADIENT, format, order, images, channels, side);
        var weights = SquareImages.of(
                trial, result == Result.WEIGHTS_GRADIENT, format, order, filters, channels / groups, taps);
        var out = SquareImages.of(trial, result == Result.OUTPUT, format, order, images, filters, outSide);
        var options =
                Convolution.options().withStride(stride).withPadding(taps / 2).withGroups(groups);
        switch (result) {
            case OUTPUT ->
                trial.define(
                        () -> Convolution.apply(trial.on, in.tensor(), weights.tensor(), out.tensor(), options),
                        () -> check(out, output(in, weights), taps * taps * channels / groups));
            case INPUT_GRADIENT ->
                trial.define(
                        () -> Convolution.inputGradient(trial.on, out.tensor(), weights.tensor(), in.tensor(), options),
                        () -> check(in, inputGradient(out, weights), taps * taps * filters / groups));
            case WEIGHTS_GRADIENT ->
                trial.define(
                        () -> Convolution.weightsGradient(
                                trial.on, in.tensor(), out.tensor(), weights.tensor(), options),
                        () -> check(weights, weightsGradient(in, out), images * outSide * outSide));
        }
    }

    /** Tensor cores round each addition towards zero. */
    private static void check(SquareImages result, SquareImages.Element expected, int terms) {
        result.check(Trial.samples(terms), expected, 0x1p-20 * Math.sqrt(terms) * Math.max(terms / 256, 4));
    }

    private int source(int window, int tap) {
        return window * stride + tap - taps / 2;
    }

    private int firstChannel(int filter) {
        return filter / (filters / groups) * (channels / groups);
    }

    private SquareImages.Element output(SquareImages in, SquareImages weights) {
        return (image, filter, y, x) -> {
            double sum = 0;
            for (int channel = 0; channel < weights.channels(); channel++) {
                for (int tap = 0; tap < taps * taps; tap++) {
                    sum += in.at(image, firstChannel(filter) + channel, source(y, tap / taps), source(x, tap % taps))
                            * weights.at(filter, channel, tap / taps, tap % taps);
                }
            }
            return sum;
        };
    }

    private SquareImages.Element inputGradient(SquareImages out, SquareImages weights) {
        return (image, channel, y, x) -> {
            double sum = 0;
            int first = channel / weights.channels() * (filters / groups);
            for (int tap = 0; tap < taps * taps; tap++) {
                int down = y - source(0, tap / taps);
                int across = x - source(0, tap % taps);
                for (int i = 0; i < filters / groups && down % stride == 0 && across % stride == 0; i++) {
                    sum += out.at(image, first + i, down / stride, across / stride)
                            * weights.at(first + i, channel % weights.channels(), tap / taps, tap % taps);
                }
            }
            return sum;
        };
    }

    private SquareImages.Element weightsGradient(SquareImages in, SquareImages out) {
        return (filter, channel, down, across) -> {
            double sum = 0;
            for (int image = 0; image < images; image++) {
                for (int y = 0; y < out.side(); y++) {
                    for (int x = 0; x < out.side(); x++) {
                        sum += in.at(image, firstChannel(filter) + channel, source(y, down), source(x, across))
                                * out.at(image, filter, y, x);
                    }
                }
            }
            return sum;
        };
    }

    @Override
    public String toString() {
        return "%s %s, %s, %d x %d^2, %d to %d, window %d, stride %d%s"
                .formatted(
                        Shape.phrase(result),
                        format,
                        Shape.phrase(order),
                        images,
                        side,
                        channels,
                        filters,
                        taps,
                        stride,
                        groups == 1 ? "" : ", " + groups + " groups");
    }
}
