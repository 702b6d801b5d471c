package dev.sugarcube.runtime.stream;

import dev.sugarcube.SugarcubeException;
import dev.sugarcube.driver.Command;
import dev.sugarcube.driver.Span;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Marks a range of which a failed write has reached only a part. It is made beforehand, while the heap has room. */
final class FailedWriteTask extends Task {
    final TaskStream writer;
    final SugarcubeException cause = new SugarcubeException("The array is spoilt, because a write to it failed partway."
            + "\nFix: remove the cause of that failure, and write the array again.");

    /** The next of those that wait to be queued. */
    @Nullable
    FailedWriteTask next;

    FailedWriteTask(TaskStream writer, Use target) {
        super(TaskKind.NONE, Use.overwriting(target.allocation(), target.start(), target.end()));
        this.writer = writer;
    }

    @Override
    public void encode(List<Command> out, @Nullable Span faultRecords) {}

    @Override
    public String toString() {
        return "spoil " + lastUse().bytes() + " bytes";
    }
}
