package dev.sugarcube.kernels.convolution;

import dev.sugarcube.DeviceArray;
import dev.sugarcube.Launcher;
import dev.sugarcube.Layout;
import dev.sugarcube.Tensor;
import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.common.Arguments;
import dev.sugarcube.kernels.common.Divisor;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.product.Finish;
import dev.sugarcube.kernels.types.ElementType;
import dev.sugarcube.kernels.types.RealType;

/** Copies of tensors in the layouts that a kernel needs. None is empty. */
record Repacking<T extends Number>(Launcher on, RealType<T> type, Scratch scratch) {
    /** A dense tensor with its channels last, and with any contents. */
    Tensor<DeviceArray> allocate(ElementType<?> elements, int[] shape) {
        int[] stored = Arguments.shape(Views.secondAxisLast(Layout.of(shape)));
        Layout layout = Views.lastAxisSecond(Layout.of(stored));
        return Tensor.of(scratch.array(elements, layout.elementCount()), layout);
    }

    Tensor<?> channelsLast(Tensor<?> tensor, ElementType<?> elements) {
        Tensor<?> copy = allocate(elements, Arguments.shape(tensor));
        copy(tensor, copy, new Finish.Unchanged<>());
        return copy;
    }

    /** The same, with channels of zeros that bring each group to a size. */
    Tensor<?> channelsLast(Tensor<?> tensor, ElementType<?> elements, int groups, int groupSize) {
        int channels = tensor.layout().size(1) / groups;
        if (channels == groupSize) {
            return channelsLast(tensor, elements);
        }
        int[] shape = Arguments.shape(tensor);
        shape[1] = groups * groupSize;
        Tensor<?> copy = allocate(elements, shape);
        Images in = Images.of(tensor);
        Divisor group = Divisor.of(groupSize);
        RealType<T> real = type;
        Sweep.run(on, type, Spots.of(on, copy, in), (spot, values) -> {
            int pixel = in.pixel(spot.image(), spot.coordinates());
            int start = group.quotient(spot.firstChannel()) * channels;
            int first = group.remainder(spot.firstChannel());
            for (@Unroll int lane = 0; lane < values.length(); lane++) {
                T value = in.load(real, pixel, start + Math.min(first + lane, channels - 1));
                values.set(lane, real.select(first + lane < channels, value, real.zero()));
            }
        });
        return copy;
    }

    /** Weights whose filters lie side by side, tap after tap, as a tensor of their own shape. */
    Tensor<?> filtersLast(Tensor<?> weights) {
        int[] shape = Arguments.shape(weights);
        int[] strides = new int[shape.length];
        strides[0] = 1;
        strides[1] = shape[0];
        for (int axis = shape.length - 1, stride = shape[0] * shape[1]; axis > 1; stride *= shape[axis--]) {
            strides[axis] = stride;
        }
        Layout layout = Layout.of(shape).withStrides(strides);
        Tensor<?> copy = Tensor.of(scratch.like(weights.array(), layout.elementCount()), layout);
        copy(weights.transposed(0, 1), copy.transposed(0, 1), new Finish.Unchanged<>());
        return copy;
    }

    /** The weights with the filters and the channels of each group exchanged. It is a view if strides allow that. */
    Tensor<?> turned(Tensor<?> weights, int groups) {
        int filters = weights.layout().size(0) / groups;
        int channels = weights.layout().size(1);
        if (groups == 1 || (filters == 1 && channels == 1)) {
            return groups == 1 ? weights.transposed(0, 1) : weights;
        }
        int[] shape = Arguments.shape(weights);
        shape[0] = groups * channels;
        shape[1] = filters;
        Tensor<?> copy = allocate(ElementType.of(weights.array()), shape);
        Images in = Images.of(weights);
        Divisor group = Divisor.of(channels);
        RealType<T> real = type;
        Sweep.run(on, type, Spots.of(on, copy, Images.of(copy)), (spot, values) -> {
            for (@Unroll int lane = 0; lane < values.length(); lane++) {
                int filter = group.quotient(spot.image()) * filters + Math.min(spot.firstChannel() + lane, filters - 1);
                values.set(lane, in.load(real, in.pixel(filter, spot.coordinates()), group.remainder(spot.image())));
            }
        });
        return copy;
    }

    void copy(Tensor<?> from, Tensor<?> to, Finish<T> finish) {
        Images in = Images.of(from);
        Spots spots = Spots.of(on, to, in);
        RealType<T> real = type;
        Sweep.run(
                on,
                type,
                spots.byPixel(spots.isByPixel() && spots.out().hasChannelsLast()),
                (spot, values) ->
                        in.load(real, in.pixel(spot.image(), spot.coordinates()), spot.firstChannel(), values),
                finish);
    }
}
