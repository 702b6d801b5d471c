package dev.sugarcube.runtime.tune;

import dev.sugarcube.runtime.graph.Graphs;
import dev.sugarcube.runtime.memory.Allocator;
import dev.sugarcube.runtime.profile.Windows;
import dev.sugarcube.runtime.stream.DeviceLock;
import dev.sugarcube.runtime.stream.Scheduler;
import dev.sugarcube.runtime.stream.ThreadStreams;
import dev.sugarcube.runtime.transfer.Transfers;

/** The parts of a device's runtime that tuning needs. */
public record TuningContext(
        DeviceLock lock,
        Scheduler scheduler,
        Allocator allocator,
        Transfers transfers,
        Graphs graphs,
        Windows windows,
        ThreadStreams streams) {}
