package dev.sugarcube.runtime.stream;

import dev.sugarcube.config.Log;
import dev.sugarcube.runtime.events.FrameDebugger;
import dev.sugarcube.runtime.events.HostEvents;
import dev.sugarcube.runtime.fault.UnreportedErrors;
import org.jspecify.annotations.Nullable;

/** The logs, profilers and debuggers that are told of a device's submissions. */
public record Observers(
        Log log,
        HostEvents events,
        FrameDebugger debugger,
        UnreportedErrors unreported,
        @Nullable Tracer tracer) {}
