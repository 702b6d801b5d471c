package dev.sugarcube.testing;

import static org.junit.jupiter.api.Assumptions.abort;

import dev.sugarcube.Sugarcube;

/** Skips a test that lacks what it needs, or fails it in CI. */
public final class Prerequisites {
    public static final String HOW_TO_GET = "Run ./sugarcube test with micromamba on the PATH, or install ";

    private Prerequisites() {}

    /** Also turns on the checks. */
    public static void requireWgpuDevice() {
        TestDevices.enableChecks();
        require(
                Sugarcube.devices().stream().anyMatch(device -> device.driver().equals("wgpu")),
                "There is no wgpu device, so that driver goes untested. " + HOW_TO_GET
                        + "wgpu-native=27.0.4.0 and mesa-lavapipe (conda-forge).");
    }

    static boolean isCi() {
        return Boolean.parseBoolean(System.getenv("CI"));
    }

    public static void require(boolean present, String otherwise) {
        if (present) {
            return;
        }
        if (isCi()) {
            throw new AssertionError(otherwise);
        }
        // Build tools count skips without showing their reasons.
        System.err.println("Skipped: " + otherwise);
        abort(otherwise);
    }
}
