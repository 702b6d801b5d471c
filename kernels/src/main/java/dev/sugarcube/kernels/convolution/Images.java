package dev.sugarcube.kernels.convolution;

import dev.sugarcube.Comptime;
import dev.sugarcube.DeviceArray;
import dev.sugarcube.Layout;
import dev.sugarcube.Tensor;
import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.types.Cells;
import dev.sugarcube.kernels.types.ElementType;
import dev.sugarcube.kernels.types.RealType;

/**
 * A tensor with the axes {@code [image, channel, spatial...]}, as plain numbers for a kernel. A pixel is all channels at one
 * position, and is named by the index of its first. Every index is clamped to the tensor's range, which proves its check and
 * makes a load from the padding harmless.
 *
 * @param run how many channels lie together at aligned indices, up to those of one wide access
 */
record Images(
        DeviceArray array,
        int offset,
        int least,
        int end,
        Extent images,
        Extent channels,
        PerAxis<Extent> axes,
        @Comptime int run) {
    /** The tensor's axis that is the first spatial one. */
    static final int FIRST_AXIS = 2;

    static final int NARROW_RUN = 8;
    static final int RUN = 4;

    /** The stride of an axis of size one is zero, so that it spoils no alignment. */
    record Extent(int size, int stride) {
        static Extent of(Layout layout, int axis) {
            return new Extent(layout.size(axis), layout.size(axis) == 1 ? 0 : layout.stride(axis));
        }
    }

    static Images of(Tensor<?> tensor) {
        Layout layout = tensor.layout();
        Extent channels = Extent.of(layout, 1);
        int distances = layout.offset() | channels.size();
        for (int axis = 0; axis < layout.rank(); axis++) {
            distances |= axis == 1 ? 0 : Extent.of(layout, axis).stride();
        }
        int widest = ElementType.of(tensor.array()).bytes() == Short.BYTES ? NARROW_RUN : RUN;
        int run = channels.stride() == 1 && distances % RUN == 0 ? Integer.lowestOneBit(distances | widest) : 1;
        return new Images(
                tensor.array(),
                layout.offset(),
                layout.leastIndex(),
                layout.requiredLength(),
                Extent.of(layout, 0),
                channels,
                PerAxis.of(layout.rank() - FIRST_AXIS, axis -> Extent.of(layout, FIRST_AXIS + axis)),
                run);
    }

    /** Whether a pixel's channels lie closer together than neighbouring positions do. */
    boolean hasChannelsLast() {
        for (int axis = 0; axis < axes.count(); axis++) {
            if (axes.get(axis).size() > 1 && Math.abs(axes.get(axis).stride()) < Math.abs(channels.stride())) {
                return false;
            }
        }
        return true;
    }

    /** The first pixel of an image. */
    int start(int image) {
        return offset + image * images.stride();
    }

    int pixel(int image, int[] coordinates) {
        int pixel = start(image);
        for (@Unroll int axis = 0; axis < axes.count(); axis++) {
            pixel += coordinates[axis] * axes.get(axis).stride();
        }
        return pixel;
    }

    <T extends Number> T load(RealType<T> type, int pixel, int channel) {
        return type.load(array, clamp(pixel + channel * channels.stride(), 1));
    }

    /** Loads channels from a multiple of their number on. Those past the last repeat it. */
    <T extends Number> void load(RealType<T> type, int pixel, int firstChannel, Cells<T> values) {
        int width = values.length();
        if (hasRunsOf(width)) {
            int index = clamp(pixel + firstChannel, width);
            for (@Unroll int lane = 0; lane < width; lane++) {
                values.set(lane, type.load(array, index + lane));
            }
        } else {
            for (@Unroll int lane = 0; lane < width; lane++) {
                values.set(lane, load(type, pixel, Math.min(firstChannel, channels.size() - 1 - lane) + lane));
            }
        }
    }

    void store(int pixel, int channel, Number value) {
        ElementType.store(array, clamp(pixel + channel * channels.stride(), 1), value);
    }

    /** Stores channels that it {@linkplain #hasRunsOf has runs of}. */
    void storeRun(int pixel, int firstChannel, Cells<? extends Number> values) {
        int index = clamp(pixel + firstChannel, values.length());
        for (@Unroll int lane = 0; lane < values.length(); lane++) {
            ElementType.store(array, index + lane, values.get(lane));
        }
    }

    boolean hasRunsOf(int width) {
        return width > 1 && run % width == 0;
    }

    private int clamp(int index, int width) {
        return Math.max(Math.min(index, end - width), least);
    }
}
