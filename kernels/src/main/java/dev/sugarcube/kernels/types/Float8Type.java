package dev.sugarcube.kernels.types;

import dev.sugarcube.Device;
import dev.sugarcube.DeviceArray;
import dev.sugarcube.DeviceFeature;
import dev.sugarcube.Float8Array;

/** The two formats of eight bits, which are computed as floats. */
abstract sealed class Float8Type extends FloatType {
    @Override
    public DeviceFeature matrixUnits() {
        return DeviceFeature.FLOAT8_MATRIX_UNITS;
    }

    @Override
    public int bytes() {
        return Byte.BYTES;
    }

    @Override
    public Float get(DeviceArray array, int index) {
        return ((Float8Array) array).get(index);
    }

    @Override
    public void set(DeviceArray array, int index, Number value) {
        ((Float8Array) array).set(index, value.floatValue());
    }

    @Override
    public Number getBits(DeviceArray array, int index) {
        return ((Float8Array) array).getBits(index);
    }

    @Override
    public void setBits(DeviceArray array, int index, Number bits) {
        ((Float8Array) array).setBits(index, bits.byteValue());
    }

    static final class E4M3 extends Float8Type {
        @Override
        public int precision() {
            return 4;
        }

        /** It has no infinity, and only the last code is a NaN. */
        @Override
        public long greatestBits() {
            return Byte.MAX_VALUE - 1;
        }

        @Override
        public DeviceArray allocate(Device device, long length) {
            return device.uninitializedFloat8E4M3s(length);
        }
    }

    static final class E5M2 extends Float8Type {
        @Override
        public int precision() {
            return 3;
        }

        @Override
        public DeviceArray allocate(Device device, long length) {
            return device.uninitializedFloat8E5M2s(length);
        }
    }
}
