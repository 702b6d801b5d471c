package dev.sugarcube.bench.shapes;

import dev.sugarcube.bench.library.Operand.Format;
import dev.sugarcube.bench.shapes.SquareImages.Order;
import dev.sugarcube.kernels.Pooling;
import dev.sugarcube.kernels.Resize;
import java.util.DoubleSummaryStatistics;
import java.util.stream.IntStream;

/** Square images that windows of 3 pool to half their side, or that are resized to twice that. */
record ResamplingShape(Kind kind, Format format, Order order, int images, int channels, int side) implements Shape {
    enum Kind {
        MAX_POOL,
        AVERAGE_POOL,
        NEAREST,
        LINEAR
    }

    private static final Pooling.Window WINDOW = Pooling.window(3).withStride(2).withPadding(1);

    @Override
    public String operation() {
        return Shape.operation("resampling", kind, format, order, images, channels, side);
    }

    @Override
    public void prepare(Trial trial) {
        int outSide = kind == Kind.MAX_POOL || kind == Kind.AVERAGE_POOL ? Math.ceilDiv(side, 2) : 2 * side;
        var in = SquareImages.of(trial, false, format, order, images, channels, side);
        var out = SquareImages.of(trial, true, format, order, images, channels, outSide);
        Runnable call = switch (kind) {
            case MAX_POOL -> () -> Pooling.max(trial.on, in.tensor(), out.tensor(), WINDOW);
            case AVERAGE_POOL -> () -> Pooling.average(trial.on, in.tensor(), out.tensor(), WINDOW);
            case NEAREST -> () -> Resize.nearest(trial.on, in.tensor(), out.tensor());
            case LINEAR -> () -> Resize.linear(trial.on, in.tensor(), out.tensor());
        };
        SquareImages.Element expected = (image, channel, y, x) -> switch (kind) {
            case MAX_POOL -> window(in, image, channel, y, x).getMax();
            case AVERAGE_POOL -> window(in, image, channel, y, x).getSum() / 9;
            case NEAREST -> in.at(image, channel, y / 2, x / 2);
            case LINEAR ->
                (9 * in.at(image, channel, y / 2, x / 2)
                                + 3 * in.at(image, channel, neighbour(y), x / 2)
                                + 3 * in.at(image, channel, y / 2, neighbour(x))
                                + in.at(image, channel, neighbour(y), neighbour(x)))
                        / 16;
        };
        trial.define(call, () -> out.check(Trial.samples(9), expected, 1e-6));
    }

    private static DoubleSummaryStatistics window(SquareImages in, int image, int channel, int y, int x) {
        return IntStream.range(0, 9)
                .filter(tap -> in.has(2 * y + tap / 3 - 1, 2 * x + tap % 3 - 1))
                .mapToDouble(tap -> in.at(image, channel, 2 * y + tap / 3 - 1, 2 * x + tap % 3 - 1))
                .summaryStatistics();
    }

    /** The farther of the two that a coordinate of the output lies between. */
    private int neighbour(int coordinate) {
        return Math.clamp(coordinate / 2 + (coordinate % 2 == 0 ? -1 : 1), 0, side - 1);
    }

    @Override
    public String toString() {
        return "%s %s, %s, %d x %d^2 x %d"
                .formatted(Shape.phrase(kind), format, Shape.phrase(order), images, side, channels);
    }
}
