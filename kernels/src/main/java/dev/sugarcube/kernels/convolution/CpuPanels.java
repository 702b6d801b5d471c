package dev.sugarcube.kernels.convolution;

import dev.sugarcube.DeviceArray;
import dev.sugarcube.Kernel1D;
import dev.sugarcube.Launcher;
import dev.sugarcube.Layout;
import dev.sugarcube.Tensor;
import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.product.Finish;
import dev.sugarcube.kernels.product.Matrix;
import dev.sugarcube.kernels.product.Product;
import dev.sugarcube.kernels.product.ProductPlan;
import dev.sugarcube.kernels.types.ElementType;
import dev.sugarcube.kernels.types.RealType;

/**
 * A layer's products on a CPU, whose vector loops read only arrays. The windows are packed a panel at a time, and each panel is
 * multiplied while it is in the cache.
 *
 * @param height the windows of a full panel
 */
record CpuPanels<T extends Number>(Launcher on, Layer<T> layer, DeviceArray panel, int height) {
    private static final int PANEL_ELEMENTS = 1 << 20;

    /** Fewer would not repay the packing of the weights, for which a panel may grow to a limit. */
    private static final int MIN_HEIGHT = 512;

    private static final int MAX_ELEMENTS = 1 << 22;

    static <T extends Number> CpuPanels<T> of(Launcher on, Scratch scratch, Layer<T> layer) {
        long width = (long) layer.groups() * layer.terms();
        long wanted = Math.min(Math.max(PANEL_ELEMENTS / width, MIN_HEIGHT), MAX_ELEMENTS / width);
        int height = Math.clamp(wanted, 1, layer.windowCount());
        return new CpuPanels<>(on, layer, scratch.array(layer.type(), height * width), height);
    }

    /** The output has a row for each window. */
    void multiply(Matrix weights, Matrix out, Finish<T> finish) {
        for (long next = 0; next < out.rows(); next += height) {
            int first = (int) next;
            Matrix windows = pack(first);
            multiply(
                    windows,
                    weights,
                    rows(out, first, windows.rows()),
                    finish instanceof Finish.Unchanged
                            ? finish
                            : (sum, group, row, column) -> finish.apply(sum, group, first + row, column));
        }
    }

    /** The output's gradient has a row for each window. */
    void multiplyGradient(Scratch scratch, Matrix out, Matrix gradient) {
        RealType<T> type = layer.type();
        int rows = gradient.rows();
        int columns = gradient.columns();
        DeviceArray sums = scratch.array(type, out.rows() > height ? (long) layer.groups() * rows * columns : 0);
        Finish<T> adding =
                (sum, group, row, column) -> type.plus(sum, type.load(sums, (group * rows + row) * columns + column));
        for (long first = 0; first < out.rows(); first += height) {
            Matrix windows = pack((int) first);
            multiply(
                    rows(out, (int) first, windows.rows()).transposed(),
                    windows,
                    first + height >= out.rows() ? gradient : dense(sums, rows, columns),
                    first == 0 ? new Finish.Unchanged<>() : adding);
        }
    }

    private void multiply(Matrix a, Matrix b, Matrix result, Finish<T> finish) {
        Layout written = Layout.of(layer.groups(), result.rows(), result.columns())
                .withStrides(result.innerStride(), result.rowStride(), result.columnStride())
                .withOffset(result.offset());
        ProductPlan.run(
                on.overwriting(Tensor.of(result.array(), written)),
                new Product<>(layer.type(), a, b, result, 1, layer.groups(), finish, false, null));
    }

    private static Matrix rows(Matrix matrix, int first, int count) {
        return new Matrix(
                matrix.array(),
                matrix.offset() + first * matrix.rowStride(),
                0,
                matrix.innerStride(),
                count,
                matrix.rowStride(),
                matrix.columns(),
                matrix.columnStride());
    }

    private Matrix dense(DeviceArray array, int rows, int columns) {
        return new Matrix(array, 0, 0, layer.groups() == 1 ? 0 : rows * columns, rows, columns, columns, 1);
    }

    private Matrix pack(int first) {
        int count = Math.min(height, layer.windowCount() - first);
        on.forEach(
                layer.groups() * count,
                new Packing<>(
                        layer.type(),
                        Images.of(layer.in()),
                        layer.slides(),
                        layer.windows(),
                        layer.taps(),
                        layer.groupChannels(),
                        panel,
                        first,
                        count));
        return dense(panel, count, layer.terms());
    }

    /** An item copies one group of one window. The input's channels are neighbours. */
    private record Packing<T extends Number>(
            RealType<T> type,
            Images in,
            PerAxis<Slide> slides,
            Box windows,
            Box taps,
            int channels,
            DeviceArray panel,
            int first,
            int count)
            implements Kernel1D {
        @Override
        public void run(int item) {
            int number = first + item % count;
            int[] window = windows.coordinates(windows.count().remainder(number));
            int start = in.start(windows.count().quotient(number)) + item / count * channels;
            for (int tap = 0; tap < taps.count().value(); tap++) {
                int[] coordinates = taps.coordinates(tap);
                int from = start;
                boolean isInside = true;
                for (@Unroll int axis = 0; axis < slides.count(); axis++) {
                    int coordinate = slides.get(axis).at(window[axis], coordinates[axis]);
                    isInside &=
                            coordinate >= 0 && coordinate < in.axes().get(axis).size();
                    from += coordinate * in.axes().get(axis).stride();
                }
                int to = (item * taps.count().value() + tap) * channels;
                if (isInside) {
                    for (int channel = 0; channel < channels; channel++) {
                        ElementType.store(panel, to + channel, type.load(in.array(), from + channel));
                    }
                } else {
                    for (int channel = 0; channel < channels; channel++) {
                        ElementType.store(panel, to + channel, type.zero());
                    }
                }
            }
        }
    }
}
