package dev.sugarcube.runtime.tune;

import dev.sugarcube.runtime.graph.Graphs;
import dev.sugarcube.runtime.memory.Allocator;
import dev.sugarcube.runtime.profile.Windows;
import dev.sugarcube.runtime.stream.DeviceLock;
import dev.sugarcube.runtime.stream.Scheduler;
import dev.sugarcube.runtime.stream.TaskStream;
import dev.sugarcube.runtime.transfer.Transfers;

/**
 * The parts of a runtime that trying out a candidate takes.
 *
 * @param current each thread's stream
 */
public record TuningContext(
        DeviceLock lock,
        Scheduler scheduler,
        Allocator allocator,
        Transfers transfers,
        Graphs graphs,
        Windows windows,
        ThreadLocal<TaskStream> current) {}
