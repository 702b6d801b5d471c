package dev.sugarcube.kernels.convolution;

import dev.sugarcube.Comptime;
import dev.sugarcube.Launcher;
import dev.sugarcube.Tensor;
import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.common.Divisor;
import dev.sugarcube.kernels.common.Unrolling;
import dev.sugarcube.kernels.product.Finish;
import dev.sugarcube.kernels.types.Cells;
import dev.sugarcube.kernels.types.RealType;

/**
 * An output that is not empty, cut into spots: a few channels at one position, which share an item and its index arithmetic.
 *
 * @param width the channels of a spot
 * @param runs the spots of a pixel
 * @param isByPixel whether the spots of a pixel have consecutive numbers, rather than those of neighbouring positions
 */
record Spots(
        Images out,
        Box positions,
        Divisor runs,
        @Comptime int width,
        @Comptime boolean isByPixel) {
    @SuppressWarnings("ArrayRecordComponent") // It exists only in a kernel's registers.
    record Spot(int image, int firstChannel, int position, int[] coordinates) {}

    /** The spots follow the input, of which an item reads more than it writes. */
    static Spots of(Launcher on, Tensor<?> output, Images in) {
        Images out = Images.of(output);
        int channels = out.channels().size();
        int run = Math.max(out.run(), channels % in.run() == 0 ? in.run() : 1);
        int width = !Unrolling.suits(on.device().info()) ? 1 : run > 1 ? run : Math.min(channels, Images.RUN);
        return new Spots(
                out, Box.of(output.layout()), Divisor.of(Math.ceilDiv(channels, width)), width, in.hasChannelsLast());
    }

    Spots byPixel(boolean wanted) {
        return new Spots(out, positions, runs, width, wanted);
    }

    int count() {
        return out.images().size() * positions.count().value() * runs.value();
    }

    /** The clamps change nothing, but prove an epilogue's checks. */
    Spot get(int number) {
        Divisor inner = isByPixel ? runs : positions.count();
        Divisor outer = isByPixel ? positions.count() : runs;
        int line = inner.quotient(number);
        int run = isByPixel ? inner.remainder(number) : outer.remainder(line);
        int position = isByPixel ? outer.remainder(line) : inner.remainder(number);
        int image = Math.max(Math.min(outer.quotient(line), out.images().size() - 1), 0);
        return new Spot(image, run * width, position, positions.coordinates(position));
    }

    /** Finishes and stores the channels of a spot that exist. */
    <T extends Number> void store(RealType<T> type, Spot spot, Cells<T> values, Finish<T> finish) {
        if (!out.hasRunsOf(width)) {
            for (@Unroll int lane = 0; lane < width; lane++) {
                store(spot, lane, values.get(lane), finish);
            }
            return;
        }
        // An epilogue's branches and checks would part the stores.
        for (@Unroll int lane = 0; lane < width; lane++) {
            Number value = finish.apply(values.get(lane), spot.image(), spot.firstChannel() + lane, spot.position());
            values.set(lane, type.cast(value));
        }
        out.storeRun(out.pixel(spot.image(), spot.coordinates()), spot.firstChannel(), values);
    }

    <T extends Number> void store(Spot spot, int lane, T value, Finish<T> finish) {
        if (lane < out.channels().size() - spot.firstChannel()) {
            int channel = Math.min(spot.firstChannel() + lane, out.channels().size() - 1);
            out.store(
                    out.pixel(spot.image(), spot.coordinates()),
                    channel,
                    finish.apply(value, spot.image(), channel, spot.position()));
        }
    }
}
