package dev.sugarcube.kernels.convolution;

import dev.sugarcube.Comptime;
import dev.sugarcube.DeviceInfo;
import dev.sugarcube.Kernel1D;
import dev.sugarcube.Launcher;
import dev.sugarcube.Tensor;
import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.common.Divisor;
import dev.sugarcube.kernels.common.Size;
import dev.sugarcube.kernels.product.Finish;
import dev.sugarcube.kernels.types.Cells;
import dev.sugarcube.kernels.types.RealType;
import java.io.Serializable;
import java.util.function.BinaryOperator;

/**
 * Slides windows on a CPU. An item takes a stretch of a line of the output, which runs along the channels or along the last axis.
 * It takes one tap after another, each in a plain loop over the part of the stretch where that tap misses the padding.
 *
 * @param lines the positions at which lines start, with a stretch for a position if they run along the last axis
 * @param across how many items share each of those: a pixel's stretches, or else its channels
 * @param step between the inputs that one tap meets along a line
 */
record CpuSweep<T extends Number>(
        RealType<T> type,
        Images in,
        Images out,
        PerAxis<Slide> slides,
        Box taps,
        Box lines,
        Divisor across,
        @Comptime boolean isAlongChannels,
        Size step,
        T identity,
        Tap<T> tap,
        Finish<T> finish)
        implements Kernel1D {
    interface Tap<T extends Number> extends Serializable {
        /** The channel is the output's, or the first of a line along the channels. */
        void accumulate(Stretch<T> stretch, int channel, int[] tap);
    }

    /** The totals that one tap adds to, and the pixel under it at the stretch's start. */
    record Stretch<T extends Number>(CpuSweep<T> sweep, Cells<T> totals, int from, int to, int pixel) {
        /** Combines each total with its input from a channel. */
        void combine(int channel, BinaryOperator<T> combiner) {
            int start = pixel + channel * sweep.in.channels().stride();
            for (int i = from; i < to; i++) {
                totals.set(i, combiner.apply(totals.get(i), input(start, i)));
            }
        }

        /** Adds the inputs from a channel times a weight, or along the channels times the weights from that one on. */
        void addProducts(int channel, Images weights, int index) {
            RealType<T> type = sweep.type;
            if (!sweep.isAlongChannels) {
                T weight = type.load(weights.array(), index);
                combine(channel, (sum, input) -> type.plus(sum, type.times(input, weight)));
                return;
            }
            int start = pixel + channel * sweep.in.channels().stride();
            for (int i = from; i < to; i++) {
                T weight = type.load(weights.array(), index + i);
                totals.set(i, type.plus(totals.get(i), type.times(input(start, i), weight)));
            }
        }

        private T input(int start, int i) {
            return sweep.type.load(sweep.in.array(), start + i * sweep.step.get());
        }
    }

    private static final int STRETCH = 256;

    /** A shorter line does not repay its taps' arithmetic. */
    private static final int MIN_LENGTH = 8;

    /** Of a larger window, too much could lie in the padding, and its sum could round too much. */
    private static final int MAX_TAPS = 2048;

    /** Whether lines should run along the channels, if each takes only its own of the input. */
    static boolean suitsChannels(Images in) {
        return in.hasChannelsLast() && in.channels().size() >= MIN_LENGTH;
    }

    static boolean suits(DeviceInfo info, Tensor<?> out, PerAxis<Slide> slides, boolean isAlongChannels) {
        double taps = 1;
        for (int axis = 0; axis < slides.count(); axis++) {
            taps *= slides.get(axis).taps();
        }
        return info.runsInJvm()
                && taps <= MAX_TAPS
                && (isAlongChannels || out.layout().size(out.layout().rank() - 1) >= MIN_LENGTH);
    }

    static <T extends Number> void run(
            Launcher on,
            RealType<T> type,
            Images in,
            Tensor<?> output,
            PerAxis<Slide> slides,
            boolean isAlongChannels,
            T identity,
            Tap<T> tap,
            Finish<T> finish) {
        Images out = Images.of(output);
        int last = slides.count() - 1;
        Box lines = Box.of(
                slides.count(),
                axis -> Math.ceilDiv(out.axes().get(axis).size(), axis == last && !isAlongChannels ? STRETCH : 1));
        int across = Math.ceilDiv(out.channels().size(), isAlongChannels ? STRETCH : 1);
        int step = isAlongChannels
                ? in.channels().stride()
                : slides.get(last).stride() * in.axes().get(last).stride();
        on.forEach(
                out.images().size() * across * lines.count().value(),
                new CpuSweep<>(
                        type,
                        in,
                        out,
                        slides,
                        Box.of(slides.count(), axis -> slides.get(axis).taps()),
                        lines,
                        Divisor.of(across),
                        isAlongChannels,
                        step == 1 || step == 2 ? Size.of(step) : Size.variable(step),
                        identity,
                        tap,
                        finish));
    }

    @Override
    public void run(int item) {
        int last = slides.count() - 1;
        int plane = lines.count().quotient(item);
        int image = across.quotient(plane);
        int channel = across.remainder(plane) * (isAlongChannels ? STRETCH : 1);
        int[] window = lines.coordinates(lines.count().remainder(item));
        window[last] *= isAlongChannels ? 1 : STRETCH;
        Images.Extent line = isAlongChannels ? out.channels() : out.axes().get(last);
        int length = Math.min(line.size() - (isAlongChannels ? channel : window[last]), STRETCH);
        Cells<T> totals = type.local(STRETCH);
        for (int i = 0; i < length; i++) {
            totals.set(i, identity);
        }
        for (int number = 0; number < taps.count().value(); number++) {
            int[] coordinates = taps.coordinates(number);
            Stretch<T> stretch = stretchUnder(image, window, coordinates, totals, length);
            if (stretch.from() < stretch.to()) {
                tap.accumulate(stretch, channel, coordinates);
            }
        }
        int position = 0;
        for (@Unroll int axis = 0; axis <= last; axis++) {
            position = position * out.axes().get(axis).size() + window[axis];
        }
        int pixel = out.pixel(image, window);
        for (int i = 0; i < length; i++) {
            Number value = finish.apply(
                    totals.get(i),
                    image,
                    isAlongChannels ? channel + i : channel,
                    isAlongChannels ? position : position + i);
            out.store(pixel + i * line.stride(), channel, value);
        }
    }

    private Stretch<T> stretchUnder(int image, int[] window, int[] coordinates, Cells<T> totals, int length) {
        int pixel = in.start(image);
        int from = 0;
        int to = length;
        for (@Unroll int axis = 0; axis < slides.count(); axis++) {
            Slide slide = slides.get(axis);
            int coordinate = slide.at(window[axis], coordinates[axis]);
            int room = in.axes().get(axis).size() - coordinate;
            pixel += coordinate * in.axes().get(axis).stride();
            if (axis == slides.count() - 1 && !isAlongChannels) {
                from = Math.max(Math.ceilDiv(-coordinate, slide.stride()), 0);
                to = Math.min(Math.ceilDiv(room, slide.stride()), to);
            } else if (coordinate < 0 || room <= 0) {
                to = 0;
            }
        }
        return new Stretch<>(this, totals, from, Math.min(to, STRETCH), pixel);
    }
}
