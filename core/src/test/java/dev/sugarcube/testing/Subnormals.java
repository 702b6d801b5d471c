package dev.sugarcube.testing;

import dev.sugarcube.Device;
import java.util.stream.DoubleStream;

/** A GPU's sums and products may take subnormals for zeros. All else must be exact for them, and all is on cpu. */
public final class Subnormals {
    private Subnormals() {}

    public static boolean areFlushedInFloats(Device device) {
        float[] values = {Float.MIN_VALUE, 3};
        device.forEach(1, i -> values[0] *= values[1]);
        return isGpuDriver(device) && Float.floatToRawIntBits(values[0]) == 0;
    }

    public static boolean areFlushedInDoubles(Device device) {
        double[] values = {Double.MIN_VALUE, 3};
        device.forEach(1, i -> values[0] *= values[1]);
        return isGpuDriver(device) && Double.doubleToRawLongBits(values[0]) == 0;
    }

    /** Replaces with ones each pair whose arithmetic meets a subnormal, if the device flushes those. */
    public static void avoidIfFlushed(Device device, double[] xs, double[] ys) {
        boolean flushes = areFlushedInDoubles(device);
        for (int i = 0; flushes && i < xs.length; i++) {
            double x = xs[i];
            double y = ys[i];
            if (DoubleStream.of(x, y, x * y, x / y).anyMatch(Subnormals::mayBeFlushed)) {
                xs[i] = 1;
                ys[i] = 1;
            }
        }
    }

    private static boolean isGpuDriver(Device device) {
        return !device.info().driver().equals("cpu");
    }

    /** Counts the smallest normal float too, since hardware may flush a result that would round up to it. */
    public static boolean mayBeFlushed(float value) {
        return value != 0 && Math.abs(value) <= Float.MIN_NORMAL;
    }

    public static boolean mayBeFlushed(double value) {
        return value != 0 && Math.abs(value) <= Double.MIN_NORMAL;
    }
}
