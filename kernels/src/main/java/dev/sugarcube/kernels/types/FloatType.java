package dev.sugarcube.kernels.types;

import dev.sugarcube.BFloat16Array;
import dev.sugarcube.Device;
import dev.sugarcube.DeviceArray;
import dev.sugarcube.DeviceFeature;
import dev.sugarcube.FloatArray;
import dev.sugarcube.FloatMath;
import dev.sugarcube.HalfArray;
import dev.sugarcube.Item;
import java.util.function.IntUnaryOperator;

/** Floats, and the narrower formats that are computed as floats. */
public sealed class FloatType implements RealType<Float> permits FloatType.Halves, FloatType.BFloat16s, Float8Type {
    /** The feature of devices whose matrix units take this type. Floats lose precision there. */
    public DeviceFeature matrixUnits() {
        return DeviceFeature.TF32_MATRIX_UNITS;
    }

    @Override
    public int bytes() {
        return Float.BYTES;
    }

    @Override
    public DeviceArray allocate(Device device, long length) {
        return device.uninitializedFloats(length);
    }

    @Override
    public Float get(DeviceArray array, int index) {
        return ((FloatArray) array).get(index);
    }

    @Override
    public void set(DeviceArray array, int index, Number value) {
        ((FloatArray) array).set(index, value.floatValue());
    }

    @Override
    public Number getBits(DeviceArray array, int index) {
        return Float.floatToRawIntBits(get(array, index));
    }

    @Override
    public void setBits(DeviceArray array, int index, Number bits) {
        set(array, index, Float.intBitsToFloat(bits.intValue()));
    }

    @Override
    public int precision() {
        return Float.PRECISION;
    }

    @Override
    public Float fma(Float a, Float b, Float addend) {
        return Math.fma(a, b, addend);
    }

    @Override
    public Cells<Float> local(int length) {
        return new Cells.Floats(new float[length]);
    }

    @Override
    public Cells<Float> shared(Item item, int length) {
        return new Cells.Floats(item.sharedFloats(length));
    }

    @Override
    public int words() {
        return 1;
    }

    @Override
    public int word(Float value, int which) {
        return Float.floatToRawIntBits(value);
    }

    @Override
    public Float assemble(IntUnaryOperator word) {
        return Float.intBitsToFloat(word.applyAsInt(0));
    }

    @Override
    public Float cast(Number number) {
        return number.floatValue();
    }

    @Override
    public Float plus(Float a, Float b) {
        return a + b;
    }

    @Override
    public Float min(Float a, Float b) {
        return Math.min(a, b);
    }

    @Override
    public Float max(Float a, Float b) {
        return Math.max(a, b);
    }

    @Override
    public Float minus(Float a, Float b) {
        return a - b;
    }

    @Override
    public Float times(Float a, Float b) {
        return a * b;
    }

    @Override
    public Float dividedBy(Float a, Float b) {
        return a / b;
    }

    @Override
    public boolean isLess(Float a, Float b) {
        return a < b;
    }

    @Override
    public boolean isNaN(Float a) {
        return Float.isNaN(a);
    }

    @Override
    public Float exp(Float a) {
        return FloatMath.exp(a);
    }

    @Override
    public Float sqrt(Float a) {
        return FloatMath.sqrt(a);
    }

    @Override
    public int exponent(Float a) {
        return Math.getExponent(a);
    }

    @Override
    public int maxExponent() {
        return Float.MAX_EXPONENT;
    }

    @Override
    public Float powerOfTwo(int exponent) {
        int normal = Math.max(Math.min(exponent, Float.MAX_EXPONENT), Float.MIN_EXPONENT);
        return Float.intBitsToFloat((normal + Float.MAX_EXPONENT) << (Float.PRECISION - 1));
    }

    static final class Halves extends FloatType {
        @Override
        public DeviceFeature matrixUnits() {
            return DeviceFeature.HALF_MATRIX_UNITS;
        }

        @Override
        public int precision() {
            return 11;
        }

        @Override
        public int bytes() {
            return Short.BYTES;
        }

        @Override
        public DeviceArray allocate(Device device, long length) {
            return device.uninitializedHalves(length);
        }

        @Override
        public Float get(DeviceArray array, int index) {
            return ((HalfArray) array).get(index);
        }

        @Override
        public void set(DeviceArray array, int index, Number value) {
            ((HalfArray) array).set(index, value.floatValue());
        }

        @Override
        public Number getBits(DeviceArray array, int index) {
            return ((HalfArray) array).getBits(index);
        }

        @Override
        public void setBits(DeviceArray array, int index, Number bits) {
            ((HalfArray) array).setBits(index, bits.shortValue());
        }
    }

    static final class BFloat16s extends FloatType {
        @Override
        public DeviceFeature matrixUnits() {
            return DeviceFeature.BFLOAT16_MATRIX_UNITS;
        }

        @Override
        public int precision() {
            return 8;
        }

        @Override
        public int bytes() {
            return Short.BYTES;
        }

        @Override
        public DeviceArray allocate(Device device, long length) {
            return device.uninitializedBFloat16s(length);
        }

        @Override
        public Float get(DeviceArray array, int index) {
            return ((BFloat16Array) array).get(index);
        }

        @Override
        public void set(DeviceArray array, int index, Number value) {
            ((BFloat16Array) array).set(index, value.floatValue());
        }

        @Override
        public Number getBits(DeviceArray array, int index) {
            return ((BFloat16Array) array).getBits(index);
        }

        @Override
        public void setBits(DeviceArray array, int index, Number bits) {
            ((BFloat16Array) array).setBits(index, bits.shortValue());
        }
    }
}
