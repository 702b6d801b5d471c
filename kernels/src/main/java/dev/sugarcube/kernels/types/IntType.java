package dev.sugarcube.kernels.types;

import dev.sugarcube.ByteArray;
import dev.sugarcube.ByteMath;
import dev.sugarcube.Device;
import dev.sugarcube.DeviceArray;
import dev.sugarcube.IntArray;
import dev.sugarcube.Item;
import dev.sugarcube.ShortArray;
import java.util.function.IntUnaryOperator;

/** Ints, and the narrower integers that are computed as ints. */
sealed class IntType implements SumType<Integer> {
    @Override
    public int bytes() {
        return Integer.BYTES;
    }

    @Override
    public DeviceArray allocate(Device device, long length) {
        return device.uninitializedInts(length);
    }

    @Override
    public Integer get(DeviceArray array, int index) {
        return ((IntArray) array).get(index);
    }

    @Override
    public void set(DeviceArray array, int index, Number value) {
        ((IntArray) array).set(index, value.intValue());
    }

    @Override
    public Integer greatest() {
        return -1 >>> (Integer.SIZE + 1 - bits());
    }

    @Override
    public Integer least() {
        return ~greatest();
    }

    @Override
    public int words() {
        return 1;
    }

    @Override
    public int word(Integer value, int which) {
        return value;
    }

    @Override
    public Integer assemble(IntUnaryOperator word) {
        return word.applyAsInt(0);
    }

    @Override
    public Integer cast(Number number) {
        return number.intValue();
    }

    @Override
    public Integer plus(Integer a, Integer b) {
        return a + b;
    }

    @Override
    public Integer fma(Integer a, Integer b, Integer addend) {
        return a * b + addend;
    }

    @Override
    public Cells<Integer> local(int length) {
        return new Cells.Ints(this, new int[length]);
    }

    @Override
    public Cells<Integer> shared(Item item, int length) {
        return new Cells.Ints(this, item.sharedInts(length));
    }

    @Override
    public Integer min(Integer a, Integer b) {
        return Math.min(a, b);
    }

    @Override
    public Integer max(Integer a, Integer b) {
        return Math.max(a, b);
    }

    @Override
    public boolean isLess(Integer a, Integer b) {
        return a < b;
    }

    static final class PackedBytes extends IntType {
        @Override
        public Integer fma(Integer a, Integer b, Integer addend) {
            return ByteMath.dot(a, b, addend);
        }
    }

    static final class Bytes extends IntType {
        @Override
        public int bytes() {
            return Byte.BYTES;
        }

        @Override
        public DeviceArray allocate(Device device, long length) {
            return device.uninitializedBytes(length);
        }

        @Override
        public Integer get(DeviceArray array, int index) {
            return (int) ((ByteArray) array).get(index);
        }

        @Override
        public void set(DeviceArray array, int index, Number value) {
            ((ByteArray) array).set(index, value.byteValue());
        }
    }

    static final class Shorts extends IntType {
        @Override
        public int bytes() {
            return Short.BYTES;
        }

        @Override
        public DeviceArray allocate(Device device, long length) {
            return device.uninitializedShorts(length);
        }

        @Override
        public Integer get(DeviceArray array, int index) {
            return (int) ((ShortArray) array).get(index);
        }

        @Override
        public void set(DeviceArray array, int index, Number value) {
            ((ShortArray) array).set(index, value.shortValue());
        }
    }
}
