package dev.sugarcube.devices;

import dev.sugarcube.driver.Adapter;
import dev.sugarcube.driver.AdapterKind;

/**
 * An adapter with the names by which users know it.
 *
 * @param id the name that opens it, such as {@code vulkan:0}
 */
public record NamedAdapter(String driver, String id, Adapter adapter) {
    boolean isGpu() {
        return adapter.kind() != AdapterKind.SOFTWARE;
    }

    @Override
    public String toString() {
        return id + " (" + adapter.name() + ")";
    }
}
