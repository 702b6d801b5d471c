package dev.sugarcube.kernels;

import dev.sugarcube.BFloat16Array;
import dev.sugarcube.Device;
import dev.sugarcube.DeviceArray;
import dev.sugarcube.Float8E4M3Array;
import dev.sugarcube.Float8E5M2Array;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.SplittableRandom;

/** The types of arrays, with their elements as raw bits or as doubles on the host. */
enum Kind {
    BYTE(1, 0),
    SHORT(2, 0),
    INT(4, 0),
    LONG(8, 0),
    E4M3(1, 0x1p-4),
    E5M2(1, 0x1p-3),
    HALF(2, 0x1p-11),
    BFLOAT16(2, 0x1p-8),
    FLOAT(4, 0x1p-24),
    DOUBLE(8, 0x1p-53);

    final int bytes;

    /** The largest relative error of one rounding. */
    final double rounding;

    Kind(int bytes, double rounding) {
        this.bytes = bytes;
        this.rounding = rounding;
    }

    /** The largest relative error of one step of a kernel's arithmetic. */
    double stepRounding() {
        return Math.min(rounding, FLOAT.rounding);
    }

    boolean isReal() {
        return rounding > 0;
    }

    /** Narrows integers as a cast from long does. */
    long toBits(double value) {
        return switch (this) {
            case BYTE, SHORT, INT, LONG -> narrow((long) value);
            case E4M3 -> Float8E4M3Array.toBits((float) value);
            case E5M2 -> Float8E5M2Array.toBits((float) value);
            case HALF -> Float.floatToFloat16((float) value);
            case BFLOAT16 -> BFloat16Array.toBits((float) value);
            case FLOAT -> Float.floatToRawIntBits((float) value);
            case DOUBLE -> Double.doubleToRawLongBits(value);
        };
    }

    double fromBits(long bits) {
        return switch (this) {
            case BYTE, SHORT, INT, LONG -> (double) bits;
            case E4M3 -> Float8E4M3Array.fromBits((byte) bits);
            case E5M2 -> Float8E5M2Array.fromBits((byte) bits);
            case HALF -> Float.float16ToFloat((short) bits);
            case BFLOAT16 -> BFloat16Array.fromBits((short) bits);
            case FLOAT -> Float.intBitsToFloat((int) bits);
            case DOUBLE -> Double.longBitsToDouble(bits);
        };
    }

    long narrow(long bits) {
        int spare = Long.SIZE - Byte.SIZE * bytes;
        return bits << spare >> spare;
    }

    double round(double value) {
        return fromBits(toBits(value));
    }

    /** Values that this type holds exactly, between a bound and its negative. */
    double[] random(SplittableRandom random, int length, double bound) {
        return random.doubles(length, -bound, bound).map(this::round).toArray();
    }

    long[] randomBits(SplittableRandom random, int length) {
        return random.longs(length).map(this::narrow).toArray();
    }

    DeviceArray zeros(Device gpu, int length) {
        return switch (this) {
            case BYTE -> gpu.bytes(length);
            case SHORT -> gpu.shorts(length);
            case INT -> gpu.ints(length);
            case LONG -> gpu.longs(length);
            case E4M3 -> gpu.float8E4M3s(length);
            case E5M2 -> gpu.float8E5M2s(length);
            case HALF -> gpu.halves(length);
            case BFLOAT16 -> gpu.bfloat16s(length);
            case FLOAT -> gpu.floats(length);
            case DOUBLE -> gpu.doubles(length);
        };
    }

    DeviceArray upload(Device gpu, double[] values) {
        return uploadBits(gpu, Arrays.stream(values).mapToLong(this::toBits).toArray());
    }

    DeviceArray uploadBits(Device gpu, long[] bits) {
        byte[] raw = new byte[bits.length * bytes];
        for (int i = 0; i < raw.length; i++) {
            raw[i] = (byte) (bits[i / bytes] >> (Byte.SIZE * (i % bytes)));
        }
        DeviceArray array = zeros(gpu, bits.length);
        array.copyFrom(MemorySegment.ofArray(raw));
        return array;
    }

    double[] read(DeviceArray array) {
        return Arrays.stream(readBits(array)).mapToDouble(this::fromBits).toArray();
    }

    long[] readBits(DeviceArray array) {
        byte[] raw = new byte[array.length() * bytes];
        array.copyTo(MemorySegment.ofArray(raw));
        long[] bits = new long[array.length()];
        for (int i = 0; i < raw.length; i++) {
            bits[i / bytes] |= Byte.toUnsignedLong(raw[i]) << (Byte.SIZE * (i % bytes));
        }
        return Arrays.stream(bits).map(this::narrow).toArray();
    }
}
