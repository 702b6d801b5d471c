package dev.sugarcube.kernels.product;

import dev.sugarcube.DeviceFeature;
import dev.sugarcube.DeviceInfo;

/** The order of a {@link TiledProduct}'s steps between two barriers. Each step reads its factors from shared memory. */
public enum Schedule {
    /** Each step's factors are read during the step before it. */
    AHEAD,

    /** The same in a loop. The sums then keep their registers, where in long straight code they drift into the factors' banks. */
    LOOPED,

    /** Each step reads its own factors. Where a compiler may reorder sums, reading ahead makes it spill. */
    IN_TURN;

    private static final int MAX_STRAIGHT_PRODUCTS = 1024;

    static Schedule of(DeviceInfo info, Tiling tiling) {
        if (!info.has(DeviceFeature.STRICT_FLOATS)) {
            return IN_TURN;
        }
        return tiling.depth() * tiling.itemRows() * tiling.itemColumns() > MAX_STRAIGHT_PRODUCTS ? LOOPED : AHEAD;
    }
}
