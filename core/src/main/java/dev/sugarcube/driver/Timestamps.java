package dev.sugarcube.driver;

import java.util.function.Supplier;

/**
 * A device's clock.
 *
 * @param maxSets the most query sets that may exist at once
 * @param needsIdleDevice whether a time is right only if the device was idle when it began and when it is resolved
 * @param newSet makes a query set, and counts as a call of the {@link Backend}
 */
public record Timestamps(double nanosPerTick, int maxSets, boolean needsIdleDevice, Supplier<QuerySet> newSet) {}
