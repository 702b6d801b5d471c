package dev.sugarcube.driver;

import java.io.File;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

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
     * What to ask the system's loader for, to get an installed library. Given only its name, Windows and macOS would also
     * look in the working folder, where anyone's file may lie.
     */
    public String library(String fileName) {
        return library(fileName, System.getenv("SystemRoot"), System.getenv("PATH"));
    }

    String library(String fileName, @Nullable String systemRoot, @Nullable String path) {
        if (!isWindows()) {
            // Whatever the path, macOS looks for the name in the folders of its DYLD variables too.
            return isMac() ? "/usr/local/lib/" + fileName : fileName;
        }
        String system32 = new File(Objects.requireNonNullElse(systemRoot, "C:\\Windows"), "System32").getPath();
        return Stream.concat(
                        Stream.of(new File(System.getProperty("java.home"), "bin").getPath(), system32),
                        Arrays.stream(Objects.requireNonNullElse(path, "").split(File.pathSeparator)))
                .filter(folder -> new File(folder).isAbsolute())
                .map(folder -> new File(folder, fileName))
                .filter(File::isFile)
                .findFirst()
                .orElse(new File(system32, fileName))
                .getPath();
    }

    /**
     * Whether the system resets a GPU whose submission runs long, which neither Vulkan nor wgpu tells. Windows, macOS and
     * Linux's own drivers always do. NVIDIA's driver for Linux does on a GPU with a display, as a GeForce may have even
     * if this process cannot see it.
     */
    public boolean hasWatchdogOn(AdapterKind kind, Vendor vendor, String deviceName) {
        boolean isServer = vendor == Vendor.NVIDIA
                && !(isWindows() || isMac() || hasDisplay)
                && Stream.of("GeForce", "NVK").noneMatch(deviceName::contains);
        return kind != AdapterKind.SOFTWARE && !isServer;
    }
}
