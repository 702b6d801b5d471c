package dev.sugarcube.kernels.common;

import dev.sugarcube.ByteArray;
import dev.sugarcube.Device;
import dev.sugarcube.DeviceArray;
import dev.sugarcube.DoubleArray;
import dev.sugarcube.FloatArray;
import dev.sugarcube.IntArray;
import dev.sugarcube.Launcher;
import dev.sugarcube.LongArray;
import dev.sugarcube.kernels.types.ElementType;
import java.util.ArrayList;
import java.util.List;

/**
 * The temporary arrays of one call. Closing frees them once the queued work and any graph are done with them.
 *
 * <p>They start with any contents. Zeros must come from a launch, since only launches are sure to go to the caller's
 * stream, and so to be repeated by its graph.
 */
public final class Scratch implements AutoCloseable {
    private final Device device;
    private final List<DeviceArray> arrays = new ArrayList<>();

    public Scratch(Launcher on) {
        device = on.device();
    }

    public ByteArray bytes(long length) {
        return keep(device.uninitializedBytes(length));
    }

    public IntArray ints(long length) {
        return keep(device.uninitializedInts(length));
    }

    public LongArray longs(long length) {
        return keep(device.uninitializedLongs(length));
    }

    public DoubleArray doubles(long length) {
        return keep(device.uninitializedDoubles(length));
    }

    public FloatArray floats(long length) {
        return keep(device.uninitializedFloats(length));
    }

    public DeviceArray array(ElementType<?> type, long length) {
        return keep(type.allocate(device, length));
    }

    /** An array of the model's type. */
    public DeviceArray like(DeviceArray model, long length) {
        return array(ElementType.of(model), length);
    }

    /** An array that a launch fills with the elements of another. */
    public DeviceArray copyOf(Launcher on, DeviceArray array) {
        DeviceArray copy = like(array, array.length());
        on.forEach(array.length(), i -> ElementType.storeBits(copy, i, ElementType.loadBits(array, i)));
        return copy;
    }

    private <A extends DeviceArray> A keep(A array) {
        arrays.add(array);
        return array;
    }

    @Override
    public void close() {
        arrays.forEach(DeviceArray::close);
    }
}
