package dev.sugarcube.runtime.pool;

import dev.sugarcube.config.Config;
import dev.sugarcube.config.Key;
import dev.sugarcube.driver.Limits;

/** How much memory a device's arrays may reserve. Its text is the reason for a refusal. */
public record Capacity(long bytes, boolean isSetting) {
    static Capacity of(Limits limits, Config config) {
        long allowed = config.get(Key.MAX_MEMORY).orElse(Long.MAX_VALUE);
        return new Capacity(Math.min(allowed, limits.memoryBytes()), allowed < limits.memoryBytes());
    }

    @Override
    public String toString() {
        return (isSetting ? "the maxMemory setting allows " : "the device has ") + bytes + " bytes in all";
    }
}
