package dev.sugarcube.driver;

import dev.sugarcube.DeviceKind;
import java.util.stream.Stream;

/** What a device's properties leave unsaid about the machine that it is in. */
public record Host(String system, boolean hasDisplay) {
    public static final Host CURRENT = new Host(
            System.getProperty("os.name", ""),
            Stream.of("DISPLAY", "WAYLAND_DISPLAY").anyMatch(variable -> System.getenv(variable) != null));

    public boolean isWindows() {
        return system.startsWith("Windows");
    }

    public boolean isMac() {
        return system.startsWith("Mac");
    }

    /**
     * Whether the system resets a GPU whose submission runs long, which neither Vulkan nor wgpu tells. Windows, macOS and
     * Linux's own drivers always do. NVIDIA's driver for Linux does on a GPU with a display, as a GeForce may have even
     * if this process cannot see it.
     */
    public boolean hasWatchdogOn(DeviceKind kind, Vendor vendor, String deviceName) {
        boolean isServer = vendor == Vendor.NVIDIA
                && !(isWindows() || isMac() || hasDisplay)
                && Stream.of("GeForce", "NVK").noneMatch(deviceName::contains);
        return kind != DeviceKind.SOFTWARE && !isServer;
    }
}
