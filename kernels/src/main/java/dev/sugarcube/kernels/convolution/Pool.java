package dev.sugarcube.kernels.convolution;

import dev.sugarcube.Comptime;
import dev.sugarcube.Launcher;
import dev.sugarcube.Layout;
import dev.sugarcube.Tensor;
import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.common.Arguments;
import dev.sugarcube.kernels.common.Divisor;
import dev.sugarcube.kernels.common.Monoid;
import dev.sugarcube.kernels.convolution.Spots.Spot;
import dev.sugarcube.kernels.product.Finish;
import dev.sugarcube.kernels.types.Cells;
import dev.sugarcube.kernels.types.RealType;
import java.util.List;

/** Pooling. It visits only the taps that lie in the input, so a window may be of any size. */
public record Pool(List<Integer> size, Sliding sliding, boolean countsPadding) {
    public int[] outputShape(Arguments call, Layout in) {
        PerAxis<Slide> slides = slides(call, in);
        return sliding.outputShape(call, in, in.size(1), slides);
    }

    private PerAxis<Slide> slides(Arguments call, Layout in) {
        int rank = new ImageArguments(call).requireImages("in", in);
        Sliding.requireEachAxis(call, "window", size, rank);
        PerAxis<Slide> slides = sliding.slides(call, rank, axis -> Sliding.along(size, axis));
        for (int axis = 0; axis < rank; axis++) {
            if (-slides.get(axis).origin() > Sliding.span(slides.get(axis)) / 2) {
                throw call.refusal(
                        "the padding is " + sliding.before() + ", but the window is only " + size,
                        "pad each axis by at most half the window");
            }
        }
        return slides;
    }

    public void run(Launcher on, Arguments call, Tensor<?> in, Tensor<?> out, boolean averages) {
        call.requireShape(
                "out",
                out,
                outputShape(call, in.layout()),
                () -> "in has shape " + Arguments.describe(in) + ", with " + this);
        RealType<?> type = new ImageArguments(call).requireOutput("out", out, "in", in);
        if (out.layout().elementCount() > 0) {
            run(on, type, slides(call, in.layout()), Arguments.apart(in, out), Arguments.apart(out, in), averages);
        }
    }

    private <T extends Number> void run(
            Launcher on, RealType<T> type, PerAxis<Slide> slides, Tensor<?> input, Tensor<?> out, boolean averages) {
        Images in = Images.of(input);
        Spots spots = Spots.of(on, out, in);
        Monoid<T> monoid = averages ? Monoid.sum(type) : new Monoid<>(type, type.least(), type::max);
        Windows<T> windows = new Windows<>(
                type, monoid, in, PerAxis.of(slides.count(), axis -> Taps.of(slides.get(axis), in, axis, false)));
        Finish<T> finish = averages
                ? new Mean<>(
                        type,
                        spots.positions(),
                        PerAxis.of(slides.count(), axis -> Taps.of(slides.get(axis), in, axis, countsPadding)))
                : new Finish.Unchanged<>();
        Box most = Box.of(
                slides.count(),
                axis -> input.layout().elementCount() == 0
                        ? 1
                        : Math.min(slides.get(axis).taps(), in.axes().get(axis).size()));
        Launcher writing = on.overwriting(out);
        boolean isAlongChannels = CpuSweep.suitsChannels(in);
        if (CpuSweep.suits(on.device().info(), out, slides, isAlongChannels)) {
            CpuSweep.Tap<T> tap = (stretch, channel, _) -> stretch.combine(channel, monoid::combine);
            CpuSweep.run(writing, type, in, out, slides, isAlongChannels, monoid.identity(), tap, finish);
        } else if (SharedSweep.suits(on.device().info(), spots, most.count().value())) {
            SharedSweep.Terms<T> terms = (spot, term, totals) -> windows.addTap(spot, most.coordinates(term), totals);
            SharedSweep.run(writing, type, monoid, spots, most.count().value(), terms, finish);
        } else {
            Sweep.run(writing, type, spots, windows, finish);
        }
    }

    /** The taps of each window that lie in a range of coordinates. */
    private record Taps(
            Slide slide, Divisor dilation, @Comptime boolean isDilated, int from, int to) {
        static Taps of(Slide slide, Images in, int axis, boolean withPadding) {
            int padding = withPadding ? -slide.origin() : 0;
            return new Taps(
                    slide,
                    Divisor.of(slide.dilation()),
                    slide.dilation() > 1,
                    -padding,
                    in.axes().get(axis).size() + padding);
        }

        int firstCoordinate(int window) {
            return slide.start(window) + below(from, window) * slide.dilation();
        }

        int count(int window) {
            return below(to, window) - below(from, window);
        }

        private int below(int coordinate, int window) {
            int distance = Math.max(coordinate - slide.start(window), 0);
            return Math.min(isDilated && distance > 0 ? dilation.quotient(distance - 1) + 1 : distance, slide.taps());
        }
    }

    private record Windows<T extends Number>(RealType<T> type, Monoid<T> monoid, Images in, PerAxis<Taps> taps)
            implements Sweep.Body<T> {
        @Override
        public void compute(Spot spot, Cells<T> totals) {
            for (@Unroll int lane = 0; lane < totals.length(); lane++) {
                totals.set(lane, monoid.identity());
            }
            addFrom(0, spot, in.start(spot.image()), totals);
        }

        private void addFrom(@Comptime int axis, Spot spot, int pixel, Cells<T> totals) {
            if (axis == taps.count()) {
                Cells<T> values = type.local(totals.length());
                in.load(type, pixel, spot.firstChannel(), values);
                for (@Unroll int lane = 0; lane < totals.length(); lane++) {
                    totals.set(lane, monoid.combine(totals.get(lane), values.get(lane)));
                }
                return;
            }
            int count = taps.get(axis).count(spot.coordinates()[axis]);
            for (int tap = 0; tap < count; tap++) {
                addFrom(axis + 1, spot, pixel + distance(axis, spot, tap), totals);
            }
        }

        /** The tap is counted from the first that lies in the input, and may not exist. */
        void addTap(Spot spot, int[] tap, Cells<T> totals) {
            int pixel = in.start(spot.image());
            boolean exists = true;
            for (@Unroll int axis = 0; axis < taps.count(); axis++) {
                exists &= tap[axis] < taps.get(axis).count(spot.coordinates()[axis]);
                pixel += distance(axis, spot, tap[axis]);
            }
            if (exists) {
                addFrom(taps.count(), spot, pixel, totals);
            }
        }

        private int distance(int axis, Spot spot, int tap) {
            Taps own = taps.get(axis);
            int coordinate = own.firstCoordinate(spot.coordinates()[axis])
                    + tap * own.slide().dilation();
            return coordinate * in.axes().get(axis).stride();
        }
    }

    private record Mean<T extends Number>(RealType<T> type, Box positions, PerAxis<Taps> counted) implements Finish<T> {
        @Override
        public T apply(T sum, int image, int channel, int position) {
            int[] coordinates = positions.coordinates(position);
            T count = type.cast(counted.first().count(coordinates[0]));
            for (@Unroll int axis = 1; axis < counted.count(); axis++) {
                count = type.times(count, type.cast(counted.get(axis).count(coordinates[axis])));
            }
            return type.dividedBy(sum, count);
        }
    }

    @Override
    public String toString() {
        return "window " + size + ", " + sliding + (countsPadding ? "" : ", excluding padding");
    }
}
