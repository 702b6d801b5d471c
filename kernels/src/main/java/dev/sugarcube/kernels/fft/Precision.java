package dev.sugarcube.kernels.fft;

import dev.sugarcube.Comptime;
import dev.sugarcube.DeviceArray;
import dev.sugarcube.DeviceFeature;
import dev.sugarcube.DeviceInfo;
import dev.sugarcube.DoubleArray;
import dev.sugarcube.FloatArray;
import dev.sugarcube.kernels.types.ElementType;
import dev.sugarcube.kernels.types.RealType;

/**
 * The arithmetic of a transform.
 *
 * @param fuses whether it uses {@link Math#fma}, which on some devices costs more than it saves
 */
public record Precision(
        @Comptime boolean isDouble, @Comptime boolean fuses) {
    static Precision of(DeviceArray array, DeviceInfo info) {
        boolean isDouble = array instanceof DoubleArray;
        return new Precision(
                isDouble, info.runsInJvm() || (isDouble ? info.isGpu() : info.has(DeviceFeature.NATIVE_FLOAT_FMA)));
    }

    public Point of(Number re, Number im) {
        return isDouble
                ? new Point.OfDoubles(re.doubleValue(), im.doubleValue(), fuses)
                : new Point.OfFloats(re.floatValue(), im.floatValue(), fuses);
    }

    Point both(Number part) {
        return of(part, part);
    }

    Point zero() {
        return both(0);
    }

    /** Chooses between the parts, which takes no branch. */
    Point choose(boolean test, Point a, Point b) {
        return isDouble
                ? of(
                        choose(test, a.re().doubleValue(), b.re().doubleValue()),
                        choose(test, a.im().doubleValue(), b.im().doubleValue()))
                : of(
                        choose(test, a.re().floatValue(), b.re().floatValue()),
                        choose(test, a.im().floatValue(), b.im().floatValue()));
    }

    private static float choose(boolean test, float a, float b) {
        return test ? a : b;
    }

    private static double choose(boolean test, double a, double b) {
        return test ? a : b;
    }

    RealType<?> type() {
        return isDouble ? ElementType.doubles() : ElementType.floats();
    }

    Number get(DeviceArray array, int index) {
        if (isDouble) {
            return ((DoubleArray) array).get(index);
        }
        return ((FloatArray) array).get(index);
    }

    void set(DeviceArray array, int index, Number part) {
        if (isDouble) {
            ((DoubleArray) array).set(index, part.doubleValue());
        } else {
            ((FloatArray) array).set(index, part.floatValue());
        }
    }

    /** Reads from an array of pairs, in one access. */
    Point load(DeviceArray pairs, int pair) {
        return of(get(pairs, 2 * pair), get(pairs, 2 * pair + 1));
    }

    void store(DeviceArray pairs, int pair, Point value) {
        set(pairs, 2 * pair, value.re());
        set(pairs, 2 * pair + 1, value.im());
    }
}
