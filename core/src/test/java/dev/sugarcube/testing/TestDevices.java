package dev.sugarcube.testing;

import dev.sugarcube.Device;
import dev.sugarcube.DeviceInfo;
import dev.sugarcube.Settings;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.compiler.lower.quirks.Quirks;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * The devices under test: all that Sugarcube lists, or those named in {@code -Dsugarcube.test.devices=vulkan:0,cpu}.
 * That may also name the {@link RoundTrip}, {@link Only32Bits}, {@link CpuAsGpu} or {@link Radv}.
 */
public final class TestDevices {
    private TestDevices() {}

    /** Turns on every check that this machine has the tools for. Call it before opening a device by hand. */
    public static void enableChecks() {
        // Asking costs a JVM, and in CI a missing layer is a failure anyway.
        System.setProperty("sugarcube.strict", String.valueOf(Prerequisites.isCi() || ValidationLayer.isAvailable()));
        Dumps.startCollecting();
    }

    /** Returns the names to open. A name that was asked for is kept even if unlisted, so that its tests fail. */
    public static List<String> ids() {
        enableChecks();
        return areChosen()
                ? Arrays.stream(chosen().split(",", -1)).map(String::strip).toList()
                : Sugarcube.devices().stream().map(DeviceInfo::id).toList();
    }

    static boolean areChosen() {
        return !chosen().isBlank();
    }

    private static String chosen() {
        return System.getProperty("sugarcube.test.devices", "");
    }

    /** Opens one of the {@link #ids}. */
    public static Device open(String id) {
        return switch (id) {
            case RoundTrip.ID -> RoundTrip.open();
            case ChangedTargets.NVIDIA_QUIRKS -> ChangedTargets.lavapipeWith(Quirks.NVIDIA.plus(Quirks.LAVAPIPE));
            case CpuAsGpu.ID -> CpuAsGpu.open();
            case Radv.ID -> Radv.besideLavapipe();
            case Only32Bits.VULKAN -> Only32Bits.open("vulkan");
            case Only32Bits.WGPU -> Only32Bits.open("wgpu");
            case "cpu" ->
                Boolean.getBoolean("sugarcube.test.cpuHasOwnKernels")
                        ? Sugarcube.open(id, Settings.of().with("dumpFiles", "loaded"))
                        : Sugarcube.open(id);
            default -> Sugarcube.open(id);
        };
    }

    static DeviceInfo find(String driver, Predicate<String> isNamed, String description) {
        enableChecks();
        Optional<DeviceInfo> found = Sugarcube.devices().stream()
                .filter(device -> device.driver().equals(driver) && isNamed.test(device.name()))
                .findFirst();
        Prerequisites.require(found.isPresent(), "The " + driver + " driver does not list " + description + ".");
        return found.orElseThrow();
    }
}
