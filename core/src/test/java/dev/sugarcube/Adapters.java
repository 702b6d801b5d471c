package dev.sugarcube;

import dev.sugarcube.config.Config;
import dev.sugarcube.devices.NamedAdapter;
import dev.sugarcube.devices.OpenDevices;
import dev.sugarcube.driver.Adapter;
import java.util.function.UnaryOperator;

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

    public static Adapter of(DeviceInfo listed) {
        return listed.adapter();
    }

    /** Opens a listed device over an adapter made from its own. Every kernel is compiled, since nothing is cached. */
    public static Device openChanged(DeviceInfo listed, UnaryOperator<Adapter> change) {
        DeviceInfo info =
                new DeviceInfo(new NamedAdapter(listed.driver(), listed.id(), change.apply(listed.adapter())));
        Config config = Config.load(Settings.of().with("cache", false).values());
        return OpenDevices.usingDrivers(() -> Device.open(info, config));
    }

    public static Device open(String id, Adapter adapter, Settings settings) {
        // As a cpu device, one that a failed test leaves stuck does not delay the JVM's exit.
        return Device.open(new DeviceInfo(new NamedAdapter("cpu", id, adapter)), Config.load(settings.values()));
    }
}
