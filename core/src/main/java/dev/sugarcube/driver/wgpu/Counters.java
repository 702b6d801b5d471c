package dev.sugarcube.driver.wgpu;

/** How often a device's costly calls have been made. */
final class Counters {
    long passes;
    long pipelinesSet;
    long bindGroupsSet;
    long bindGroupsCreated;
    long bindGroupsReleased;
    long constantsMissed;
    long queueWrites;
}
