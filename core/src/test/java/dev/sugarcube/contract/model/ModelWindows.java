package dev.sugarcube.contract.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.sugarcube.KernelFaultException;
import dev.sugarcube.Profile;
import dev.sugarcube.ProfileWindow;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** A stream's open profile windows, beside what each must find. */
final class ModelWindows {
    private static final class Open {
        final ProfileWindow actual;
        int launches;
        boolean hasFault;

        Open(ProfileWindow actual) {
            this.actual = actual;
        }
    }

    private final World world;
    private final ModelStream stream;
    private final List<Open> open = new ArrayList<>();

    ModelWindows(World world, ModelStream stream) {
        this.world = world;
        this.stream = stream;
    }

    void start() {
        stream.mayReport(() -> open.add(new Open(stream.actual().startProfile())));
    }

    void count(int launches) {
        open.forEach(window -> window.launches += launches);
    }

    void expectFault() {
        open.forEach(window -> window.hasFault = true);
    }

    void end(int choice) {
        if (open.isEmpty()) {
            return;
        }
        Open window = open.remove(choice % open.size());
        try (ProfileWindow actual = window.actual) {
            Profile profile = actual.end();
            Throwable thrown = catchThrowable(profile::duration);
            if (world.hasDriverFailed()) {
                return;
            }
            assertThat(profile.launches()).isEqualTo(window.launches);
            if (window.hasFault) {
                assertThat(thrown).isInstanceOf(KernelFaultException.class);
            } else if (window.launches > 0) {
                assertThat(profile.duration()).get().matches(Duration::isPositive);
            } else {
                assertThat(thrown).isNull();
            }
        }
    }

    void abandon(int choice) {
        if (!open.isEmpty()) {
            open.remove(choice % open.size()).actual.close();
        }
    }

    void abandonAll() {
        open.forEach(window -> window.actual.close());
        open.clear();
    }
}
