package dev.sugarcube.driver;

/**
 * What a device can take.
 *
 * @param memoryBytes all of its memory, or {@link Long#MAX_VALUE} if only a failed allocation tells
 * @param maxStorageBytes the largest {@link Storage}
 * @param maxGroups the most groups along each axis of a dispatch
 * @param maxGroupSize the most invocations in a group
 * @param subgroupSize a power of two, up to {@link Shape#MAX_SUBGROUP_SIZE}, that divides the width of every subgroup
 * @param sharedBytes the memory that a group can share
 * @param maxBuffers the most buffers that one kernel may use, counting {@link Buffer#FAULTS}
 * @param typedStorage whether device storage holds only the element that it was allocated for
 * @param exclusiveStaging whether the host must keep out of a staging storage while the device uses any part of it
 * @param pinsHostMemory whether there is {@link Storage.Kind#PINNED} storage
 */
public record Limits(
        long memoryBytes,
        long maxStorageBytes,
        int maxGroups,
        int maxGroupSize,
        int subgroupSize,
        int sharedBytes,
        int maxBuffers,
        boolean typedStorage,
        boolean exclusiveStaging,
        boolean pinsHostMemory) {}
