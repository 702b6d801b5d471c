package dev.sugarcube.kernels.fft;

import dev.sugarcube.DeviceArray;
import java.util.function.Consumer;

/**
 * Transforms lines whose length has a large prime factor, as a convolution with a chirp. That takes two transforms of a length
 * with small factors, which is about twice as long.
 *
 * @param chirp {@code exp(-pi i k^2 / length)} at each position k
 * @param filter the transform of the chirp's conjugate, scaled, in the order that the convolution wants
 */
record Bluestein(FourStep steps, int padded, DeviceArray chirp, DeviceArray filter) {
    /** The longest whose padded line fits an array. */
    static final int MAX_LENGTH = 7 << 26;

    /** Up to here a kernel does best with a power of two, and few kernels serve all lengths. */
    private static final int SHORT = 4096;

    static int padded(int length) {
        int least = 2 * length - 1;
        int unit = Integer.highestOneBit(least) / (least <= SHORT ? 1 : 4);
        return Math.ceilDiv(least, unit) * unit;
    }

    /** Makes the tables for a batch, and lends them to the work. */
    static void prepare(FourStep steps, Batch batch, Consumer<Bluestein> work) {
        Precision precision = steps.precision();
        int length = batch.length();
        int padded = padded(length);
        Roots roots = Roots.of(precision, 2 * length);
        Point scale = precision.of(1.0 / padded, -1.0 / padded);
        FourStep.Order order = steps.order(padded, batch.loadsAcross());
        steps.workspace()
                .lend(
                        length,
                        chirp -> steps.workspace().lend(padded, filter -> {
                            batch.on()
                                    .forEach(
                                            length,
                                            k -> precision.store(
                                                    chirp, k, roots.power((int) ((long) k * k % (2L * length)))));
                            Source.Line conjugates = Source.padded(
                                    precision,
                                    length,
                                    k -> precision.load(chirp, k.value()).scaled(scale));
                            Source wrapped =
                                    _ -> k -> conjugates.at(Position.of(Math.min(k.value(), padded - k.value())));
                            Sink ordered = _ -> (k, value) -> precision.store(filter, order.place(k.value()), value);
                            steps.transform(batch.resized(1, padded)
                                    .from(wrapped, false)
                                    .into(ordered, false));
                            work.accept(new Bluestein(steps, padded, chirp, filter));
                        }));
    }

    void transform(Batch batch) {
        Precision precision = steps.precision();
        DeviceArray factors = chirp;
        DeviceArray spectrum = filter;
        int length = batch.length();
        Source from = batch.source();
        Sink to = batch.sink();
        Source source = number -> {
            Source.Line line = from.line(number);
            return Source.padded(precision, length, k -> line.at(k).times(precision.load(factors, k.value())));
        };
        Sink sink = number -> {
            Sink.Line line = to.line(number);
            return (k, value) -> {
                Position inside = k.atMost(length - 1);
                Point factor = precision.load(factors, inside.value());
                if (k.value() < length) {
                    line.set(inside, value.conjugate().times(factor));
                }
            };
        };
        steps.convolve(
                batch.withLength(padded).from(source).into(sink, batch.loadsAcross()),
                _ -> k -> precision.load(spectrum, k.value()));
    }
}
