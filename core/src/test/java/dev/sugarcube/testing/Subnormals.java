package dev.sugarcube.testing;

import dev.sugarcube.Device;

/** Some GPUs flush subnormal floats to zero. {@code -Dsugarcube.test.skipSubnormals=true} leaves them out there. */
public final class Subnormals {
    private Subnormals() {}

    public static boolean areSkippedOn(Device device) {
        return Boolean.getBoolean("sugarcube.test.skipSubnormals")
                && !device.info().driver().equals("cpu");
    }

    /** Counts the smallest normal float too, since hardware may flush a result that would round up to it. */
    public static boolean mayBeFlushed(float value) {
        return value != 0 && Math.abs(value) <= Float.MIN_NORMAL;
    }
}
