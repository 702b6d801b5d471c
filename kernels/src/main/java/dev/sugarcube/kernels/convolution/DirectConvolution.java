package dev.sugarcube.kernels.convolution;

import dev.sugarcube.Comptime;
import dev.sugarcube.DeviceInfo;
import dev.sugarcube.Launcher;
import dev.sugarcube.Tensor;
import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.common.Divisor;
import dev.sugarcube.kernels.common.Monoid;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.common.Size;
import dev.sugarcube.kernels.convolution.Spots.Spot;
import dev.sugarcube.kernels.product.Finish;
import dev.sugarcube.kernels.types.Cells;
import dev.sugarcube.kernels.types.RealType;

/**
 * Convolution in plain loops, for groups so small that a product's tiles would be empty, such as a depthwise one's. An item
 * takes a run of filters.
 *
 * @param filters of one group
 * @param channels of one group
 * @param sharesChannels whether the filters of a run all belong to one group
 */
record DirectConvolution<T extends Number>(
        RealType<T> type,
        Images in,
        PerAxis<Slide> slides,
        Divisor filters,
        Divisor channels,
        @Comptime boolean isDepthwise,
        @Comptime boolean sharesChannels) {
    /** More would take the registers that other groups need to hide the waits. */
    private static final int MAX_UNROLLED_LOADS = 36;

    private static <T extends Number> DirectConvolution<T> of(Layer<T> layer, Spots spots) {
        return new DirectConvolution<>(
                layer.type(),
                Images.of(layer.in()),
                layer.slides(),
                Divisor.of(layer.groupFilters()),
                Divisor.of(layer.groupChannels()),
                layer.groupFilters() == 1 && layer.groupChannels() == 1,
                layer.groups() == 1 || layer.groupFilters() % spots.width() == 0);
    }

    static <T extends Number> void forward(Launcher on, Layer<T> layer, Finish<T> finish) {
        RealType<T> type = layer.type();
        Spots spots = Spots.of(on, layer.out(), Images.of(layer.in()));
        DirectConvolution<T> direct = of(layer, spots);
        DeviceInfo info = on.device().info();
        boolean isAlongChannels = direct.isDepthwise && CpuSweep.suitsChannels(direct.in);
        boolean takesLines = CpuSweep.suits(info, layer.out(), layer.slides(), isAlongChannels);
        try (Scratch scratch = new Scratch(on)) {
            Images given = byFilter(layer.weights());
            boolean readsRuns = takesLines ? isAlongChannels : spots.isByPixel() && spots.width() >= Images.RUN;
            Images weights = readsRuns && given.channels().stride() != 1
                    ? byFilter(new Repacking<>(on, type, scratch).filtersLast(layer.weights()))
                    : given;
            Box taps = layer.taps();
            if (takesLines) {
                CpuSweep.Tap<T> tap = (stretch, filter, at) -> direct.addTap(weights, stretch, filter, at);
                CpuSweep.run(
                        on, type, direct.in, layer.out(), layer.slides(), isAlongChannels, type.zero(), tap, finish);
            } else if (SharedSweep.suits(info, spots, layer.terms())) {
                SharedSweep.Terms<T> term = (spot, number, sums) -> direct.addTerm(weights, taps, spot, number, sums);
                SharedSweep.run(on, type, Monoid.sum(type), spots, layer.terms(), term, finish);
            } else {
                PerAxis<Size> counts = direct.tapCounts(info, spots.width());
                Sweep.run(on, type, spots, (spot, sums) -> direct.addWindow(counts, weights, spot, sums), finish);
            }
        }
    }

    static <T extends Number> void weightsGradient(Launcher on, Layer<T> layer) {
        Images out = Images.of(layer.out());
        Spots spots = Spots.of(on, layer.weights().transposed(0, 1), out);
        DirectConvolution<T> direct = of(layer, spots);
        Box windows = layer.windows();
        SharedSweep.run(
                on,
                layer.type(),
                Monoid.sum(layer.type()),
                spots,
                layer.windowCount(),
                (spot, window, sums) -> direct.addGradient(out, windows, spot, window, sums),
                new Finish.Unchanged<>());
    }

    /** The filters take the channels' place, so that a run of them can be loaded. */
    private static Images byFilter(Tensor<?> weights) {
        return Images.of(weights.transposed(0, 1));
    }

    /** A GPU unrolls the last axes of a window as far as they are small, unless each filter has loads of its own. */
    private PerAxis<Size> tapCounts(DeviceInfo info, int width) {
        return PerAxis.of(slides.count(), axis -> {
            long taps = 1;
            for (int later = axis; later < slides.count(); later++) {
                taps *= slides.get(later).taps();
            }
            boolean unrolls = info.isGpu() && (isDepthwise || sharesChannels) && taps * width <= MAX_UNROLLED_LOADS;
            return unrolls
                    ? Size.of(slides.get(axis).taps())
                    : Size.variable(slides.get(axis).taps());
        });
    }

    private void addTap(Images weights, CpuSweep.Stretch<T> stretch, int filter, int[] tap) {
        for (int channel = 0; channel < channels.value(); channel++) {
            int weight =
                    weights.pixel(channel, tap) + filter * weights.channels().stride();
            stretch.addProducts(filters.quotient(filter) * channels.value() + channel, weights, weight);
        }
    }

    private void addWindow(PerAxis<Size> counts, Images weights, Spot spot, Cells<T> sums) {
        for (int channel = 0; channel < channels.value(); channel++) {
            addTapsFrom(0, counts, weights, spot, channel, new int[counts.count()], sums);
        }
    }

    private void addTapsFrom(
            @Comptime int axis,
            PerAxis<Size> counts,
            Images weights,
            Spot spot,
            int channel,
            int[] tap,
            Cells<T> sums) {
        if (axis < slides.count()) {
            Size count = counts.get(axis);
            for (@Unroll int i = 0; i < count.constant(); i++) {
                tap[axis] = i;
                addTapsFrom(axis + 1, counts, weights, spot, channel, tap, sums);
            }
            for (int i = 0; !count.isConstant() && i < count.value(); i++) {
                tap[axis] = i;
                addTapsFrom(axis + 1, counts, weights, spot, channel, tap, sums);
            }
            return;
        }
        add(spot.image(), spot.coordinates(), tap, channel, spot, weights, weights.pixel(channel, tap), sums);
    }

    private void addTerm(Images weights, Box taps, Spot spot, int term, Cells<T> sums) {
        int[] tap = taps.coordinates(channels.quotient(term));
        int channel = channels.remainder(term);
        add(spot.image(), spot.coordinates(), tap, channel, spot, weights, weights.pixel(channel, tap), sums);
    }

    /** The spot is one of the weights: its image is a channel, and its position is a tap. */
    private void addGradient(Images out, Box windows, Spot spot, int number, Cells<T> sums) {
        int image = windows.count().quotient(number);
        int[] window = windows.coordinates(windows.count().remainder(number));
        add(image, window, spot.coordinates(), spot.image(), spot, out, out.pixel(image, window), sums);
    }

    /** For each of the spot's filters, adds the input under one tap times a factor. The channel is counted in its group. */
    private void add(
            int image, int[] window, int[] tap, int channel, Spot spot, Images factors, int ofFactors, Cells<T> sums) {
        int pixel = in.start(image);
        // Its sign tells of a coordinate outside.
        int outside = 0;
        for (@Unroll int axis = 0; axis < slides.count(); axis++) {
            int coordinate = slides.get(axis).at(window[axis], tap[axis]);
            outside |= coordinate | (in.axes().get(axis).size() - 1 - coordinate);
            pixel += coordinate * in.axes().get(axis).stride();
        }
        Cells<T> inputs = type.local(sums.length());
        Cells<T> scales = type.local(sums.length());
        factors.load(type, ofFactors, spot.firstChannel(), scales);
        loadInputs(pixel, spot.firstChannel(), channel, inputs);
        // A mask makes the padding's zeros, since a branch would keep the loads of several taps from overlapping.
        int mask = ~outside >> (Integer.SIZE - 1);
        for (@Unroll int lane = 0; lane < sums.length(); lane++) {
            T input = inputs.get(lane);
            T masked = type.assemble(word -> type.word(input, word) & mask);
            sums.set(lane, type.fma(masked, scales.get(lane), sums.get(lane)));
        }
    }

    private void loadInputs(int pixel, int firstFilter, int channel, Cells<T> inputs) {
        if (isDepthwise) {
            in.load(type, pixel, firstFilter, inputs);
            return;
        }
        for (@Unroll int lane = 0; lane < inputs.length(); lane++) {
            inputs.set(
                    lane,
                    lane > 0 && sharesChannels
                            ? inputs.get(0)
                            : in.load(type, pixel, filters.quotient(firstFilter + lane) * channels.value() + channel));
        }
    }
}
