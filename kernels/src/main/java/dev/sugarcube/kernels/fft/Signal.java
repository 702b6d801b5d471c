package dev.sugarcube.kernels.fft;

import dev.sugarcube.DeviceArray;
import dev.sugarcube.Layout;
import dev.sugarcube.Tensor;
import dev.sugarcube.kernels.common.Places;
import dev.sugarcube.kernels.common.Size;
import dev.sugarcube.kernels.fft.Request.Mapping;
import java.util.Arrays;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A tensor of points, as a call reads or writes it.
 *
 * @param points where the real parts lie
 * @param gap from a real part to its imaginary one, or null if there are none
 */
record Signal(
        DeviceArray array,
        Layout points,
        @Nullable Size gap,
        @Nullable Mapped mapped) {
    /** A user's lambda, with layouts whose indices are its arguments. */
    record Mapped(Mapping mapping, Layout batches, Layout positions) {}

    /** A layout's lines along one axis. */
    private record Lines(Places starts, Size stride) {
        static Lines of(Layout layout) {
            int last = layout.rank() - 1;
            return new Lines(
                    Places.of(layout, axis -> axis != last), step(layout.size(last) > 1 ? layout.stride(last) : 1));
        }
    }

    static Signal of(Tensor<?> tensor, boolean isComplex) {
        Layout layout = tensor.layout();
        if (!isComplex) {
            return new Signal(tensor.array(), layout, null, null);
        }
        int rank = layout.rank() - 1;
        return new Signal(tensor.array(), picked(layout, counting(rank)), step(layout.stride(rank)), null);
    }

    private static int[] counting(int count) {
        int[] numbers = new int[count];
        Arrays.setAll(numbers, i -> i);
        return numbers;
    }

    /** Some of a layout's axes, in any order. */
    private static Layout picked(Layout layout, int[] axes) {
        int[] sizes = new int[axes.length];
        int[] strides = new int[axes.length];
        for (int i = 0; i < axes.length; i++) {
            sizes[i] = layout.size(axes[i]);
            strides[i] = layout.stride(axes[i]);
        }
        return Layout.of(sizes).withStrides(strides).withOffset(layout.offset());
    }

    /** Dense strides are compiled in, which lets a kernel make wide accesses at constant offsets. */
    static Size step(int stride) {
        return stride == 1 || stride == 2 ? Size.of(stride) : Size.variable(stride);
    }

    int size(int axis) {
        return points.size(axis);
    }

    int[] shape() {
        return IntStream.range(0, points.rank()).map(points::size).toArray();
    }

    /** The lambda's position counts along the axes, and its batch along the others, each in row-major order. */
    Signal through(@Nullable Mapping mapping, int[] axes) {
        if (mapping == null) {
            return this;
        }
        int[][] strides = new int[2][points.rank()];
        int[] counts = {1, 1};
        for (int axis = points.rank() - 1; axis >= 0; axis--) {
            int own = axis;
            int which = Arrays.stream(axes).anyMatch(other -> other == own) ? 1 : 0;
            strides[which][axis] = counts[which];
            counts[which] *= size(axis);
        }
        Layout shape = Layout.of(shape());
        return new Signal(
                array, points, gap, new Mapped(mapping, shape.withStrides(strides[0]), shape.withStrides(strides[1])));
    }

    /** Without the lambda. */
    Signal plain() {
        return new Signal(array, points, gap, null);
    }

    Batch.Room room(Precision precision) {
        return new Batch.Room(plain().source(precision, 1), plain().sink(precision, precision.both(1)));
    }

    /** At most so many points along an axis. */
    Signal cut(int axis, int length) {
        return length >= size(axis) ? this : viewed(layout -> layout.slice(axis, 0, length));
    }

    /** The other axes from the widest stride to the narrowest, and then the given one. */
    int[] order(int last) {
        Integer[] others = new Integer[points.rank() - 1];
        Arrays.setAll(others, i -> i < last ? i : i + 1);
        Arrays.sort(others, (a, b) -> Long.compare(reach(b), reach(a)));
        int[] order = new int[points.rank()];
        Arrays.setAll(order, i -> i < others.length ? others[i] : last);
        return order;
    }

    /** An axis that repeats its points gains nothing by being innermost. */
    private long reach(int axis) {
        return points.stride(axis) == 0 || size(axis) == 1 ? Long.MAX_VALUE : Math.abs(points.stride(axis));
    }

    Signal permuted(int[] order) {
        return Arrays.equals(order, counting(order.length)) ? this : viewed(layout -> picked(layout, order));
    }

    private Signal viewed(UnaryOperator<Layout> view) {
        return new Signal(
                array,
                view.apply(points),
                gap,
                mapped == null
                        ? null
                        : new Mapped(mapped.mapping, view.apply(mapped.batches), view.apply(mapped.positions)));
    }

    /** Whether the next line along the last axis lies nearer than a line's next point. */
    boolean isAcross() {
        int last = points.rank() - 1;
        return last > 0 && size(last) > 1 && reach(last - 1) < Math.abs(points.stride(last));
    }

    /** The lines along the last axis, in row-major order of the others. The sign multiplies the imaginary parts. */
    Source source(Precision precision, float sign) {
        Access access = new Access(precision, array, Lines.of(points), gap, lambda());
        return number -> {
            int start = access.lines.starts.index(number);
            Step step = access.step(number);
            return k -> step.apply(k, access.load(start, k)).scaled(precision.of(1, sign));
        };
    }

    /** Each point is first multiplied part by part. */
    Sink sink(Precision precision, Point factors) {
        Access access = new Access(precision, array, Lines.of(points), gap, lambda());
        return number -> {
            int start = access.lines.starts.index(number);
            Step step = access.step(number);
            return (k, value) -> access.store(start, k, step.apply(k, value.scaled(factors)));
        };
    }

    private @Nullable Lambda lambda() {
        return mapped == null
                ? null
                : new Lambda(mapped.mapping, Lines.of(mapped.batches).starts, Lines.of(mapped.positions));
    }

    private interface Step {
        Point apply(Position position, Point value);
    }

    private record Lambda(Mapping mapping, Places batches, Lines positions) {}

    /** What a kernel captures of a signal. */
    private record Access(
            Precision precision,
            DeviceArray array,
            Lines lines,
            @Nullable Size gap,
            @Nullable Lambda lambda) {
        Step step(int number) {
            Lambda user = lambda;
            if (user == null) {
                return (_, value) -> value;
            }
            int batch = user.batches.index(number);
            int first = user.positions.starts.index(number);
            return (k, value) ->
                    user.mapping.apply(precision, value, batch, k.index(first, user.positions.stride.get()));
        }

        Point load(int start, Position position) {
            int index = position.index(start, lines.stride.get());
            Number re = precision.get(array, index);
            return precision.of(re, gap == null ? (Number) 0 : precision.get(array, index + gap.get()));
        }

        void store(int start, Position position, Point value) {
            int index = position.index(start, lines.stride.get());
            precision.set(array, index, value.re());
            if (gap != null) {
                precision.set(array, index + gap.get(), value.im());
            }
        }
    }
}
