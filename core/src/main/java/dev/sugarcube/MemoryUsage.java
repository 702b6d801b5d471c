package dev.sugarcube;

import dev.sugarcube.runtime.pool.Usage;

/**
 * What a device's arrays take up at one moment. An array counts until it is closed and no queued work, graph or native
 * buffer needs it. Staging memory and the few kilobytes of fault records and indirect counts are left out.
 */
public final class MemoryUsage {
    private final Usage usage;

    MemoryUsage(Usage usage) {
        this.usage = usage;
    }

    /** The number of arrays, not counting slices. */
    public long arrays() {
        return usage.arrays();
    }

    /** The bytes of their elements. */
    public long usedBytes() {
        return usage.usedBytes();
    }

    /** The used bytes, plus the padding for alignment and size classes. */
    public long paddedBytes() {
        return usage.paddedBytes();
    }

    /** The bytes that have been taken from the driver, which is what the {@code maxMemory} setting caps. */
    public long reservedBytes() {
        return usage.reservedBytes();
    }

    @Override
    public String toString() {
        return usage.toString();
    }
}
