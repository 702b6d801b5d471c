package dev.sugarcube.driver.wgpu;

import dev.sugarcube.driver.Command;
import dev.sugarcube.driver.Command.Barrier;
import dev.sugarcube.driver.Command.Copy;
import dev.sugarcube.driver.Command.Dispatch;
import dev.sugarcube.driver.Command.Fill;
import dev.sugarcube.driver.Command.Replay;
import dev.sugarcube.driver.Command.Resolve;
import dev.sugarcube.driver.Command.Stamp;
import java.util.ArrayList;
import java.util.List;

/**
 * A command that wgpu takes as it is. For a dispatch, the bind group and the offset of its constants are known already
 * unless the group is zero.
 */
record Step(Command command, long group, int offset) {
    /** The device starts on a replay while the rest is encoded. Later parts are longer, since each costs a submission. */
    private static final int FIRST_PART = 32;

    private static final int LONGEST_PART = 128;

    Step(Command command) {
        this(command, 0, 0);
    }

    /** Cuts legal commands into the parts that each make one command buffer. There is at least one. */
    static List<List<Step>> partsOf(List<Command> commands) {
        List<List<Step>> parts = new ArrayList<>();
        parts.add(new ArrayList<>(commands.size()));
        List<Step> downloads = new ArrayList<>();
        int length = FIRST_PART;
        for (Command command : commands) {
            switch (command) {
                // wgpu puts its own barriers between all uses of a buffer that may write to it.
                case Barrier _ -> {}
                case Replay(var recording) -> {
                    for (Step step : ((WgpuRecording) recording).steps()) {
                        if (parts.getLast().size() >= length) {
                            length = Math.min(2 * length, LONGEST_PART);
                            parts.add(new ArrayList<>(length));
                        }
                        parts.getLast().add(step);
                    }
                }
                case Resolve resolve -> {
                    parts.getLast().add(new Step(resolve));
                    downloads.add(new Step(new Copy(WgpuQuerySet.resultsOf(resolve), resolve.to())));
                }
                case Dispatch _, Copy _, Fill _, Stamp _ -> parts.getLast().add(new Step(command));
            }
        }
        // On Vulkan, timestamps that one encoder resolves and copies can read as zeros.
        if (!downloads.isEmpty()) {
            parts.add(downloads);
        }
        return parts;
    }
}
