package dev.sugarcube.testing;

import dev.sugarcube.Device;

/** How many cases a test tries. A real GPU gets them all, and so does every device under {@code test --thorough}. */
public final class Breadth {
    private static final boolean THOROUGH = Boolean.getBoolean("sugarcube.test.thorough");

    private Breadth() {}

    public static boolean isThorough() {
        return THOROUGH;
    }

    public static boolean isFull(Device device) {
        return THOROUGH || device.info().isGpu();
    }
}
