package dev.sugarcube.kernels.types;

import dev.sugarcube.Device;
import dev.sugarcube.DeviceArray;
import dev.sugarcube.LongArray;
import java.util.function.IntUnaryOperator;

/** Longs. */
public final class LongType implements ElementType<Long> {
    @Override
    public int bytes() {
        return Long.BYTES;
    }

    @Override
    public DeviceArray allocate(Device device, long length) {
        return device.uninitializedLongs(length);
    }

    @Override
    public Long get(DeviceArray array, int index) {
        return ((LongArray) array).get(index);
    }

    @Override
    public void set(DeviceArray array, int index, Number value) {
        ((LongArray) array).set(index, value.longValue());
    }

    @Override
    public int words() {
        return 2;
    }

    @Override
    public int word(Long value, int which) {
        return (int) (value >> (Integer.SIZE * which));
    }

    @Override
    public Long assemble(IntUnaryOperator word) {
        return Integer.toUnsignedLong(word.applyAsInt(0)) | ((long) word.applyAsInt(1) << Integer.SIZE);
    }

    @Override
    public Long cast(Number number) {
        return number.longValue();
    }

    @Override
    public Long plus(Long a, Long b) {
        return a + b;
    }

    @Override
    public Long min(Long a, Long b) {
        return Math.min(a, b);
    }

    @Override
    public Long max(Long a, Long b) {
        return Math.max(a, b);
    }

    @Override
    public boolean isLess(Long a, Long b) {
        return a < b;
    }
}
