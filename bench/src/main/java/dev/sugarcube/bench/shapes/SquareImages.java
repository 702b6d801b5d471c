package dev.sugarcube.bench.shapes;

import dev.sugarcube.Tensor;
import dev.sugarcube.bench.library.Operand;
import dev.sugarcube.bench.library.Operand.Format;
import dev.sugarcube.kernels.Convolution;

/** An operand with the axes {@code [image, channel, y, x]}. */
record SquareImages(Operand operand, Order order, int channels, int side) {
    enum Order {
        CHANNELS_FIRST,
        CHANNELS_LAST
    }

    interface Element {
        double at(int image, int channel, int y, int x);
    }

    static SquareImages of(
            Trial trial, boolean isOutput, Format format, Order order, int count, int channels, int side) {
        int[] shape = order == Order.CHANNELS_LAST
                ? new int[] {count, side, side, channels}
                : new int[] {count, channels, side, side};
        return new SquareImages(
                isOutput ? trial.output(format, shape) : trial.input(format, shape), order, channels, side);
    }

    Tensor<?> tensor() {
        return order == Order.CHANNELS_LAST ? Convolution.channelsLast(operand.tensor()) : operand.tensor();
    }

    boolean has(int y, int x) {
        return y >= 0 && y < side && x >= 0 && x < side;
    }

    /** Zero in the padding. */
    double at(int image, int channel, int y, int x) {
        int position = y * side + x;
        int index = order == Order.CHANNELS_LAST ? position * channels + channel : channel * side * side + position;
        return has(y, x) ? operand.at(image * channels * side * side + index) : 0;
    }

    void check(int samples, Element expected, double tolerance) {
        int area = side * side;
        operand.check(
                samples,
                index -> {
                    int channel = order == Order.CHANNELS_LAST ? index % channels : index / area % channels;
                    int position = (order == Order.CHANNELS_LAST ? index / channels : index) % area;
                    return expected.at(index / area / channels, channel, position / side, position % side);
                },
                tolerance);
    }
}
