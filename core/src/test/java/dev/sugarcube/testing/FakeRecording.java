package dev.sugarcube.testing;

import dev.sugarcube.driver.Command;
import dev.sugarcube.driver.Recording;
import java.util.List;

/** Commands that the fake driver submits again at each replay. */
final class FakeRecording extends FakeResource implements Recording {
    final List<Command> commands;

    FakeRecording(FakeBackend backend, List<Command> commands) {
        super(backend, "a recording");
        this.commands = commands;
    }
}
