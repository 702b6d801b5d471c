package dev.sugarcube.runtime.watchdog;

import dev.sugarcube.driver.Backend;
import dev.sugarcube.driver.Command;
import dev.sugarcube.driver.Command.Dispatch;
import dev.sugarcube.driver.Recording;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A driver's recording, which runs once it is known to fit one submission. Until then its commands are paced one by
 * one.
 */
record PacedRecording(Recording prebuilt, List<Command> commands, TimeEstimate estimate) implements Recording {
    /** Null if the commands would never run as one, or if the driver makes no recordings. */
    static @Nullable PacedRecording of(List<Command> commands, Backend driver, Watchdog watchdog) {
        TimeEstimate estimate = new TimeEstimate();
        List<Command> whole = new ArrayList<>(commands.size());
        for (Command command : commands) {
            if (!(command instanceof Dispatch dispatch)) {
                estimate.addTransfer(command);
                whole.add(command);
            } else if (SlicedPipeline.needsCountsOnHost(dispatch)) {
                return null;
            } else {
                long groups = SlicedPipeline.groupsOf(dispatch.groups());
                estimate.add(SlicedPipeline.of(dispatch).timingOf(dispatch.scalars(), groups, watchdog), groups);
                whole.add(SlicedPipeline.whole(dispatch));
            }
        }
        Recording prebuilt = driver.prebuild(whole);
        return prebuilt == null ? null : new PacedRecording(prebuilt, List.copyOf(commands), estimate);
    }

    @Override
    public void close() {
        prebuilt.close();
    }
}
