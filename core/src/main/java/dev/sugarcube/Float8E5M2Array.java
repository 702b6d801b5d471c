package dev.sugarcube;

import dev.sugarcube.routines.math.Float8s;
import dev.sugarcube.runtime.array.ArrayView;

/**
 * A {@link Float8Array} with five bits of exponent and two of fraction, which is PyTorch's {@code float8_e5m2} and the upper
 * byte of a half. Its magnitudes go from 2<sup>-16</sup> to 57,344. A float from &plusmn;61,440 on becomes an infinity.
 */
public final class Float8E5M2Array extends Float8Array {
    /** The largest finite element. To saturate, clamp a float to this and its negative before you store it. */
    public static final float MAX_VALUE = 57_344;

    Float8E5M2Array(Device device, ArrayView view) {
        super(device, view);
    }

    /** The float that the bits of an element stand for. */
    public static float fromBits(byte bits) {
        return Float8s.fromE5M2(bits);
    }

    /** The bits of the nearest element. A NaN gives a NaN. */
    public static byte toBits(float value) {
        return Float8s.toE5M2(value);
    }

    @Override
    public Float8E5M2Array slice(long offset, long length) {
        return new Float8E5M2Array(device, view.slice(offset, length));
    }
}
