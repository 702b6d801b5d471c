package dev.sugarcube.compiler.lower.quirks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.Adapters;
import dev.sugarcube.Device;
import dev.sugarcube.DeviceInfo;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.compiler.lower.Pass;
import dev.sugarcube.driver.Backend;
import dev.sugarcube.testing.ChangedTargets;
import dev.sugarcube.testing.ChildJvm;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.ProcessResult;
import java.util.ArrayList;
import java.util.List;

/**
 * Shows that a device still needs its quirks: each one's test fails without it. A newer driver may not, so this runs only
 * when it is named, as in {@code ./sugarcube test -Dtest=QuirksNeededCheck}.
 */
class QuirksNeededCheck {
    private static final String OPENED = "The device is open.";

    /** Runs in a JVM of its own, since a driver may crash without its workaround. */
    static final class Without {
        private Without() {}

        public static void main(String[] args) throws ClassNotFoundException {
            DeviceInfo listed = Sugarcube.devices().stream()
                    .filter(info -> info.id().equals(args[1]))
                    .findFirst()
                    .orElseThrow();
            try (Device device = ChangedTargets.without(args[0], listed)) {
                System.out.println(OPENED);
                QuirksTest.runTestOf(args[0], device);
            }
        }
    }

    @OnEveryDevice
    void eachQuirksTestFailsWithoutIt(Device device) {
        List<Pass> passes;
        try (Backend backend = Adapters.of(device.info()).open()) {
            passes = backend.target().passes().code();
        }
        List<String> needless = new ArrayList<>();
        for (Pass pass : passes) {
            // Under wgpu's own bounds checks, a stray load does no harm, and the parity's one known case does not
            // arise.
            boolean isMasked = List.of("VaryLoads", "HideLowBits").contains(pass.name())
                    && device.info().driver().equals("wgpu");
            if (QuirksTest.TESTS.containsKey(pass.name()) && !isMasked) {
                ProcessResult result = ChildJvm.of(Without.class)
                        .options(List.of("-XX:+SuppressFatalErrorMessage", "-XX:-CreateCoredumpOnCrash"))
                        .run(pass.name(), device.info().id());
                assertThat(result.output()).contains(OPENED);
                System.out.printf("%s without %s: status %d%n%.400s%n", device, pass, result.status(), result.output());
                if (result.status() == 0) {
                    needless.add(pass.name());
                }
            }
        }
        assertThat(needless).as("quirks whose tests pass without them").isEmpty();
    }
}
