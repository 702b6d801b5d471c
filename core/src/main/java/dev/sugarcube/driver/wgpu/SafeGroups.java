package dev.sugarcube.driver.wgpu;

import dev.sugarcube.driver.Vendor;

/** The sizes of groups and subgroups that every kernel gets from an adapter, which this wgpu does not tell. */
record SafeGroups(int maxGroupSize, int subgroupSize) {
    /**
     * Metal gives each pipeline a limit of its own, by the registers that it takes, and skips a larger launch with no
     * error. wgpu neither asks for a limit nor checks it. This is the size that WebGPU has every pipeline take.
     */
    private static final int METAL_GROUP_SIZE = 256;

    static SafeGroups of(boolean isMetal, Vendor vendor, int offeredGroupSize, boolean hasSubgroups) {
        return new SafeGroups(
                isMetal ? Math.min(offeredGroupSize, METAL_GROUP_SIZE) : offeredGroupSize,
                hasSubgroups ? narrowestSubgroup(vendor) : 1);
    }

    /** WebGPU allows no fewer than four lanes, and some makers have more. */
    private static int narrowestSubgroup(Vendor vendor) {
        return switch (vendor) {
            case NVIDIA, AMD, APPLE -> 32;
            case INTEL -> 8;
            case OTHER -> 4;
        };
    }
}
