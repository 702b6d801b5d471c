package dev.sugarcube.kernels.types;

import dev.sugarcube.Device;
import dev.sugarcube.DeviceArray;
import dev.sugarcube.DoubleArray;
import dev.sugarcube.Item;
import java.util.function.IntUnaryOperator;

/** Doubles. */
public final class DoubleType implements RealType<Double> {
    @Override
    public int bytes() {
        return Double.BYTES;
    }

    @Override
    public DeviceArray allocate(Device device, long length) {
        return device.uninitializedDoubles(length);
    }

    @Override
    public Double get(DeviceArray array, int index) {
        return ((DoubleArray) array).get(index);
    }

    @Override
    public void set(DeviceArray array, int index, Number value) {
        ((DoubleArray) array).set(index, value.doubleValue());
    }

    @Override
    public Number getBits(DeviceArray array, int index) {
        return Double.doubleToRawLongBits(get(array, index));
    }

    @Override
    public void setBits(DeviceArray array, int index, Number bits) {
        set(array, index, Double.longBitsToDouble(bits.longValue()));
    }

    @Override
    public int precision() {
        return Double.PRECISION;
    }

    @Override
    public Double fma(Double a, Double b, Double addend) {
        return Math.fma(a, b, addend);
    }

    @Override
    public Cells<Double> local(int length) {
        return new Cells.Doubles(new double[length]);
    }

    @Override
    public Cells<Double> shared(Item item, int length) {
        return new Cells.Doubles(item.sharedDoubles(length));
    }

    @Override
    public int words() {
        return 2;
    }

    @Override
    public int word(Double value, int which) {
        return ElementType.longs().word(Double.doubleToRawLongBits(value), which);
    }

    @Override
    public Double assemble(IntUnaryOperator word) {
        return Double.longBitsToDouble(ElementType.longs().assemble(word));
    }

    @Override
    public Double cast(Number number) {
        return number.doubleValue();
    }

    @Override
    public Double plus(Double a, Double b) {
        return a + b;
    }

    @Override
    public Double min(Double a, Double b) {
        return Math.min(a, b);
    }

    @Override
    public Double max(Double a, Double b) {
        return Math.max(a, b);
    }

    @Override
    public Double minus(Double a, Double b) {
        return a - b;
    }

    @Override
    public Double times(Double a, Double b) {
        return a * b;
    }

    @Override
    public Double dividedBy(Double a, Double b) {
        return a / b;
    }

    @Override
    public boolean isLess(Double a, Double b) {
        return a < b;
    }

    @Override
    public boolean isNaN(Double a) {
        return Double.isNaN(a);
    }

    @Override
    public Double exp(Double a) {
        return Math.exp(a);
    }

    @Override
    public Double sqrt(Double a) {
        return Math.sqrt(a);
    }

    @Override
    public int exponent(Double a) {
        return Math.getExponent(a);
    }

    @Override
    public int maxExponent() {
        return Double.MAX_EXPONENT;
    }

    @Override
    public Double powerOfTwo(int exponent) {
        long normal = Math.max(Math.min(exponent, Double.MAX_EXPONENT), Double.MIN_EXPONENT);
        return Double.longBitsToDouble((normal + Double.MAX_EXPONENT) << (Double.PRECISION - 1));
    }
}
