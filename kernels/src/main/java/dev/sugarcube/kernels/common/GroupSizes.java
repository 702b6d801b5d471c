package dev.sugarcube.kernels.common;

import dev.sugarcube.Launcher;

/** The sizes of groups that the kernels use. Each is a power of two, so its subgroups are full. */
public final class GroupSizes {
    private static final int USUAL = 256;

    private GroupSizes() {}

    public static int largest(Launcher on) {
        return Integer.highestOneBit(on.device().info().maxGroupSize());
    }

    public static int usual(Launcher on) {
        return Math.min(USUAL, largest(on));
    }
}
