package dev.sugarcube.runtime.launch;

import dev.sugarcube.driver.Command;
import dev.sugarcube.driver.Span;
import dev.sugarcube.runtime.stream.Task;
import dev.sugarcube.runtime.stream.TaskKind;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Stands in a stream for a launch that runs as plain Java, so that profiles count it. */
final class JavaLaunchTask extends Task {
    private final StackTraceElement kernel;

    JavaLaunchTask(StackTraceElement kernel) {
        super(TaskKind.LAUNCH);
        this.kernel = kernel;
    }

    @Override
    public void encode(List<Command> out, @Nullable Span faultRecords) {}

    @Override
    public StackTraceElement kernel() {
        return kernel;
    }

    @Override
    public String toString() {
        return "launch " + kernel + " as plain Java";
    }
}
