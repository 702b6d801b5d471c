package dev.sugarcube;

import dev.sugarcube.routines.math.Float8s;
import dev.sugarcube.runtime.array.ArrayView;

/**
 * A {@link Float8Array} with four bits of exponent and three of fraction, which is PyTorch's {@code float8_e4m3fn}. Its
 * magnitudes go from 2<sup>-9</sup> to 448. It has no infinities, so a float beyond &plusmn;464 becomes a NaN.
 */
public final class Float8E4M3Array extends Float8Array {
    /** The largest finite element. To saturate, clamp a float to this and its negative before you store it. */
    public static final float MAX_VALUE = 448;

    Float8E4M3Array(Device device, ArrayView view) {
        super(device, view);
    }

    /** The float that the bits of an element stand for. */
    public static float fromBits(byte bits) {
        return Float8s.fromE4M3(bits);
    }

    /** The bits of the nearest element. A NaN gives a NaN. */
    public static byte toBits(float value) {
        return Float8s.toE4M3(value);
    }

    @Override
    public Float8E4M3Array slice(long offset, long length) {
        return new Float8E4M3Array(device, view.slice(offset, length));
    }
}
