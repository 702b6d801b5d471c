package dev.sugarcube;

import dev.sugarcube.config.Config;
import dev.sugarcube.driver.Adapter;

/** Lets tests open a device over an adapter that no driver lists, and reach those that drivers do. */
public final class Adapters {
    private Adapters() {}

    public static Adapter first(String driver) {
        return Sugarcube.devices().stream()
                .filter(device -> device.driver().equals(driver))
                .findFirst()
                .orElseThrow()
                .adapter();
    }

    public static Device open(String id, Adapter adapter, Settings settings) {
        // As a cpu device, one that a failed test leaves stuck does not delay the JVM's exit.
        return Device.open(new DeviceInfo("cpu", id, adapter), Config.load(settings.values()));
    }
}
