package dev.sugarcube.kernels.sort;

import dev.sugarcube.Comptime;
import dev.sugarcube.DeviceFeature;
import dev.sugarcube.DeviceInfo;
import dev.sugarcube.Launcher;
import dev.sugarcube.kernels.common.GroupSizes;
import dev.sugarcube.kernels.common.PowersOfTwo;
import dev.sugarcube.kernels.common.Striping;

/**
 * How a group holds a tile of keys in its registers. It has an item for each value of a digit.
 *
 * @param slots the keys of one item
 */
public record Tiling(
        @Comptime int radix,
        @Comptime int slots,
        @Comptime int subgroupSize,
        @Comptime boolean hasSubgroupBarriers) {
    private static final int MAX_RADIX = 256;

    /** Each subgroup has a tally for each digit, in shared memory. */
    private static final int MAX_TALLIES = 2048;

    /** A software GPU takes long to compile more. */
    private static final int SLOTS_IN_SOFTWARE = Striping.WIDE;

    private static final int USUAL_SLOTS = 8;
    private static final int MAX_LINE_SLOTS = 16;

    /** With the largest radix that the device suits. */
    static Tiling of(Launcher on, int slots) {
        int radix = Math.min(MAX_RADIX, GroupSizes.largest(on));
        while (radix / on.device().info().subgroupSize() * radix > MAX_TALLIES) {
            radix /= 2;
        }
        return of(on.device().info(), radix, slots);
    }

    private static Tiling of(DeviceInfo info, int radix, int slots) {
        return new Tiling(
                radix,
                info.isGpu() ? slots : SLOTS_IN_SOFTWARE,
                info.subgroupSize(),
                info.has(DeviceFeature.SUBGROUP_BARRIERS));
    }

    /** The smallest that holds a line, or else the largest. */
    static Tiling forLine(Launcher on, int length) {
        Tiling largest = of(on, MAX_LINE_SLOTS);
        DeviceInfo info = on.device().info();
        if (!info.isGpu() || length > largest.length() / 2) {
            return largest;
        }
        int rounded = PowersOfTwo.atLeast(length);
        int radix = Math.min(Math.max(rounded / USUAL_SLOTS, Integer.SIZE), largest.radix);
        return of(info, radix, Math.max(rounded / radix, Striping.WIDE));
    }

    int length() {
        return radix * slots;
    }

    int digitBits() {
        return Integer.numberOfTrailingZeros(radix);
    }

    /** Of one subgroup's part of a tile, whose keys are in the order of the slots and then of the lanes. */
    Striping ordered() {
        return new Striping(subgroupSize, slots, 1);
    }

    /** Of the whole tile, where the order does not matter. */
    Striping wide() {
        return new Striping(radix, slots / Striping.WIDE, Striping.WIDE);
    }
}
