package dev.sugarcube;

import dev.sugarcube.runtime.array.ArrayTransfers;
import java.util.Set;

/**
 * A {@link Tensor}'s layout as evenly spaced rows, and the device copies between those rows and a dense array. It
 * launches kernels through {@link Device}, and so cannot live below the API.
 *
 * @param pitch the elements from the start of one row to the start of the next
 */
record Rows(int count, int width, int pitch) {
    /** Up to this many rows, one copy command for each is cheaper than compiling a kernel. */
    private static final int MAX_COPIED_ROWS = 16;

    static Rows of(Layout layout) {
        if (layout.elementCount() <= 1) {
            return new Rows(1, layout.elementCount(), layout.elementCount());
        }
        int last = layout.rank() - 1;
        int width = layout.size(last);
        boolean accepted = width == 1 || layout.stride(last) == 1;
        int count = 1;
        int pitch = width;
        for (int axis = last - 1; axis >= 0; axis--) {
            // The stride of an axis of one element is never used.
            if (layout.size(axis) > 1) {
                pitch = count == 1 ? layout.stride(axis) : pitch;
                accepted &= pitch >= width && layout.stride(axis) == (long) count * pitch;
                count *= layout.size(axis);
            }
        }
        if (!accepted) {
            throw new IllegalArgumentException("Cannot transfer a tensor of " + layout
                    + ": the strides must be row-major, with at most a padding after each row."
                    + " Copy it to a dense array with a kernel");
        }
        return new Rows(count, width, pitch);
    }

    boolean areDense() {
        return pitch == width;
    }

    void scatter(DeviceArray dense, DeviceArray padded) {
        copy(dense, width, padded, pitch, prefersKernel(padded));
    }

    void gather(DeviceArray padded, DeviceArray dense) {
        copy(padded, pitch, dense, width, prefersKernel(padded));
    }

    /** A kernel counts as accessing the padding too, so it is not used if any element in the range is spoilt. */
    private boolean prefersKernel(DeviceArray padded) {
        Device device = padded.device;
        return count > MAX_COPIED_ROWS
                && device.info().features().containsAll(featuresFor(padded))
                && !device.runtime.launches().isDry()
                && !device.runtime.scheduler().errors().isMarked(padded.view.reading());
    }

    private static Set<DeviceFeature> featuresFor(DeviceArray array) {
        return switch (array) {
            case ByteArray _, Float8Array _ -> Set.of(DeviceFeature.BYTE_ARRAYS);
            case ShortArray _, HalfArray _, BFloat16Array _ -> Set.of(DeviceFeature.SHORT_ARRAYS);
            case DoubleArray _ -> Set.of(DeviceFeature.DOUBLE);
            case IntArray _, LongArray _, FloatArray _ -> Set.of();
        };
    }

    private void copy(DeviceArray source, int sourcePitch, DeviceArray target, int targetPitch, boolean byKernel) {
        if (byKernel) {
            target.device.forEach(width, count, kernel(source, sourcePitch, target, targetPitch));
        } else {
            ArrayTransfers.copyRows(source.view, sourcePitch, target.view, targetPitch, width, count);
        }
    }

    private static Kernel2D kernel(DeviceArray source, int in, DeviceArray target, int out) {
        return switch (target) {
            case ByteArray to -> (x, y) -> to.set(y * out + x, ((ByteArray) source).get(y * in + x));
            case ShortArray to -> (x, y) -> to.set(y * out + x, ((ShortArray) source).get(y * in + x));
            case HalfArray to -> (x, y) -> to.setBits(y * out + x, ((HalfArray) source).getBits(y * in + x));
            case BFloat16Array to -> (x, y) -> to.setBits(y * out + x, ((BFloat16Array) source).getBits(y * in + x));
            case Float8Array to -> (x, y) -> to.setBits(y * out + x, ((Float8Array) source).getBits(y * in + x));
            case IntArray to -> (x, y) -> to.set(y * out + x, ((IntArray) source).get(y * in + x));
            case LongArray to -> (x, y) -> to.set(y * out + x, ((LongArray) source).get(y * in + x));
            case FloatArray to -> (x, y) -> to.set(y * out + x, ((FloatArray) source).get(y * in + x));
            case DoubleArray to -> (x, y) -> to.set(y * out + x, ((DoubleArray) source).get(y * in + x));
        };
    }
}
